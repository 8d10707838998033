"""`compare`: associations whose strength differs between groups or periods."""

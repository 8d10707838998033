"""`explore`."""

import threading
import webbrowser
from typing import Any

from itemsift.explorer.server import Explorer, listen
from itemsift.explorer.session import Session
from itemsift.inputs import read_with


def explore(
    data: Any, *, port: int | None = None, browser: bool = True, **options: Any
) -> Explorer:
    """Mine, and serve the explorer in the background until it is closed or Python ends.

    Args:
        data: anything that `read` takes.
        port: by default, any free one.
        browser: open the page in a web browser.
        options: those of `read`, and those of `mine` for the first search.
    """
    with listen(port) as listener:  # first, so that a taken port costs no search
        session = Session(read_with(data, options), options)
        explorer = Explorer(session, listener)
    if browser:
        # A browser that runs in the terminal would not return.
        threading.Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
    return explorer

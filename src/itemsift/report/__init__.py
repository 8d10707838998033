"""Pages and plots, drawn from plain content. Each kind of result supplies its own."""

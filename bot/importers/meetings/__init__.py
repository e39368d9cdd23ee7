"""Meeting transcripts and chat logs, as Zoom, Teams and Meet write them."""

"""The drafting desk: long documents, written in sections with the memory at hand."""

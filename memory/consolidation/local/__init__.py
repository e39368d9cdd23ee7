"""Extract and Consolidate with a small trained model, on this machine. See docs/model-card.md."""

"""What every ONNX model here needs: its tokeniser and its session."""

from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer


def load_tokenizer(path: Path, max_tokens: int) -> Tokenizer:
    """Truncates, and leaves padding to the caller, who can sort by length first."""
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


def load_session(model: Path | bytes, threads: int = 0) -> onnxruntime.InferenceSession:
    """Without a number of threads it takes one for each core."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Spinning threads starve the other model and the database on a small machine.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

"""How much an import accepts. Each limit is well above what teams bring; docs/importing.md lists them."""

MB = 2**20
GB = 2**30

HEAD_BYTES = 64 * 1024  # a format must show itself this early in a file
MAX_FILE_BYTES = 4 * GB
MAX_UNPACKED_BYTES = 20 * GB
# Exports pack about 10 to 1. Only a zip that unpacks to more than a small one would is held to this.
MAX_PACKING_RATIO = 200
SMALL_UNPACKED_BYTES = 50 * MB
MAX_FILES = 1_000_000
MAX_FOLDER_DEPTH = 32
MAX_JSON_DEPTH = 64
MAX_XML_DEPTH = 256
MAX_LINE_CHARACTERS = 1_000_000
MAX_NAME_CHARACTERS = 255
MAX_RECORD_BYTES = 8 * MB
MAX_TRANSCRIPT_BYTES = 10 * MB
MAX_DOCUMENT_XML_BYTES = 50 * MB


def spell_size(size: int) -> str:
    return f"{size / GB:.3g} GB" if size >= GB else f"{size / MB:.3g} MB"

"""The text of a Word document."""

from xml.parsers import expat

from bot.importers import limits
from bot.importers.files import BadFileError, File, files_in_zip

_NAMESPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_SPACING = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def word_text(file: File) -> str | None:
    """None for a zip that is not a Word document."""
    body = next((part for part in files_in_zip(file) if part.path == file.path / "word/document.xml"), None)
    if body is None:
        return None
    body.refuse_above(limits.MAX_DOCUMENT_XML_BYTES, "a document's contents")
    pieces: list[str] = []
    open_tags: list[str] = []

    def start(name: str, _attributes: object) -> None:
        namespace, _, tag = name.rpartition(" ")
        open_tags.append(tag if namespace in _NAMESPACES else "")
        if len(open_tags) > limits.MAX_XML_DEPTH:
            raise BadFileError(file.path, f"nested more than {limits.MAX_XML_DEPTH} deep, the limit")
        if open_tags[-1] in _SPACING:
            pieces.append(_SPACING[tag])

    def refuse_doctype(*_declaration: object) -> None:
        # Word writes none, and its entities could swell without bound.
        raise expat.ExpatError

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _name: open_tags.pop()
    parser.CharacterDataHandler = lambda text: pieces.append(text) if open_tags[-1] == "t" else None
    parser.StartDoctypeDeclHandler = refuse_doctype
    with body.open() as stream:
        try:
            parser.Parse(stream.read(), True)
        except (expat.ExpatError, LookupError) as error:  # the second is an unknown encoding
            raise BadFileError(file.path, "a damaged Word document") from error
    return "".join(pieces)

"""Taking the quotes out of delimited text, so that it can be cut at every separator.

It is a one-pass state machine for the quoting of RFC 4180, which lets stray quotes stand as text.
"""

from itemsift.arrays import Bytes, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel

# What a separator and a line end inside quotes become.
HIDDEN_SEPARATOR, HIDDEN_NEWLINE = 0x1F, 0x1E
_NEWLINE, _RETURN, _SPACE, _QUOTE = b'\n\r "'


@kernel
def unquote(text: Bytes, separator: int, plain: Out[Bytes]) -> tuple[int, int]:
    """Copy whole lines into `plain`, as long as `text`. Returns the bytes read and written.

    A quote opens only at the start of a cell and closes only at its end, so `12" pizza` and
    `"Best" tea` are ordinary text. Reading stops before a line whose quote is never closed.
    """
    read = written = 0
    done = 0, 0
    while read < len(text):
        while text[read] == _SPACE and separator != _SPACE:
            read += 1
        if text[read] == _QUOTE:
            inside, end, one_line = read + 1, written, True
            while inside < len(text):
                byte = text[inside]
                inside += 1
                if byte == _QUOTE:
                    if text[inside] != _QUOTE:
                        break
                    inside += 1
                elif byte == separator:
                    byte = HIDDEN_SEPARATOR
                elif byte == _NEWLINE:
                    byte, one_line = HIDDEN_NEWLINE, False
                plain[end] = byte
                end += 1
            if inside == len(text):
                return done
            while text[inside] == _RETURN or (text[inside] == _SPACE and separator != _SPACE):
                inside += 1
            if text[inside] == separator or text[inside] == _NEWLINE:
                read, written = inside, end
            elif not one_line:
                return done
        while True:
            byte = plain[unsigned(written)] = text[unsigned(read)]
            read, written = read + 1, written + 1
            if byte == separator or byte == _NEWLINE:  # noqa: SIM109
                break
        done = (read, written) if byte == _NEWLINE else done
    return done

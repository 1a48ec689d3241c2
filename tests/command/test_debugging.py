import os
import pathlib

SCALE = "run scale.comp --bind 0=zeros:20 --bind 1.2=zeros:64 --set factor=2"


def test_messages_are_printed(weft):
    weft.kernel("""#extension GL_EXT_debug_printf : require
        layout(binding = 0) buffer A { uint a; };
        void main() { debugPrintfEXT("first"); debugPrintfEXT("then %u\\n", ++a); }""")
    assert weft("run k.comp --groups 1 --bind 0=zeros:4").stdout == b"first\nthen 1\n"
    saved = weft("run k.comp --groups 1 --bind 0=zeros:4 --save 0=-")
    assert (saved.stdout, saved.stderr) == (b"\1\0\0\0", "first\nthen 1\n")


def test_check_reports_what_is_otherwise_harmless(weft):
    checking = os.environ | {"WEFT_CHECK": "1"}
    weft(f"{SCALE} --groups 2")
    weft(f"{SCALE} --groups 1", env=checking)
    message = weft.fails(f"{SCALE} --groups 2", env=checking)
    assert "scale.comp:8: out-of-range load at index 5 of binding 0 (source)" in message
    assert "invocation (5, 0, 0)" in message


def test_generated_code_is_dumped_even_if_cached(weft):
    weft(f"{SCALE} --groups 1")
    weft(f"{SCALE} --groups 1", env=os.environ | {"WEFT_DUMP": "dumped/code"})
    (dumped,) = pathlib.Path("dumped/code").glob("scale_comp-*")
    assert b"weft_main" in dumped.read_bytes()

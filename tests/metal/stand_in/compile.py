"""The stand-in's compiler: compile.py SOURCE [TARGET]

Holds Metal Shading Language to the rules that it does not share with C++. With a TARGET it also
compiles it for that processor, and prints the path of the shared object. Results are kept by their
text, in $METAL_CACHE.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEADER = Path(__file__).with_name("metal_stdlib.h")
CACHE = Path(os.environ.get("METAL_CACHE") or Path.home() / ".cache/adit/stand-in-metal")
KEPT_SECONDS = 14 * 86400
SHARED_BYTES = 32768
PLACES = ["thread_position_in_threadgroup", "threadgroup_position_in_grid",
          "threads_per_threadgroup", "threadgroups_per_grid"]
KERNEL = re.compile(r"(?:\[\[max_total_threads_per_threadgroup\((?P<limit>[^\]]+)\)\]\] *)?"
                    r"(?P<head>\bkernel void\s+(?:#.*\s+)*(?P<name>\w+)\((?P<parameters>[^{]*)\)"
                    r"\s*\{)")
DECLARATION = r"-((Parm)?Var|Field|Typedef|Function)Decl|-CStyleCastExpr"
ABSENT = r"\b(double|long\s+long|__int128|goto|asm|__asm__|new|delete|virtual|mulhi)\b"


class Refused(Exception):
    pass


def clang(text, *options):
    result = subprocess.run(["clang", "-nostdinc", "-fno-color-diagnostics", *options, "-"],
                            input=text, capture_output=True, text=True)
    if result.returncode != 0:
        raise Refused(result.stderr[:6000])
    return result.stdout


def require(condition, complaint):
    if not condition:
        raise Refused(f"error: {complaint}")


def preprocess(source):
    require("#include <metal_stdlib>" in source, "<metal_stdlib> is not included")
    return clang(source.replace("#include <metal_stdlib>", ""), "-E", "-x", "c++", "-std=c++14",
                 "-target", "spir64", "-Werror", "-D__METAL_VERSION__=230")


def without_attributes(text):
    text = KERNEL.sub(r"\g<head>", text)
    return re.sub(rf"\[\[({'|'.join(PLACES)})\]\]", "", text)


def parameters_of(kernel, text):
    """Each as its letter in stand_in.h, or the number of a place, and its type."""
    pointers = re.findall(r"typedef [^;{]*\*\s*(\w+);", text)
    listed = re.sub(r"\n#.*", "", kernel["parameters"])
    for parameter in re.split(r",(?![^<]*>)", listed):
        kind, attribute = re.fullmatch(r"\s*(.*?)\s*\w+\s*(?:\[\[(.*)\]\])?\s*", parameter,
                                       re.DOTALL).groups()
        if attribute:
            require(attribute in PLACES and kind == "uint", f"{parameter} is no place in the grid")
            yield PLACES.index(attribute), kind
        elif kind.startswith("texture_buffer<"):
            yield "t", kind
        elif kind.startswith("constant ") and kind.endswith("&"):
            yield "v", kind[:-1]
        else:
            require(kind in pointers or re.fullmatch(r"(const )?device .*\*", kind),
                    f"{kernel['name']} takes {parameter.strip()}, which is in no buffer")
            yield "b", kind


def check_declarations(tree):
    """In clang's tree, a pointer that names no address space is __generic."""
    _, directive, ours = tree.partition("-UsingDirectiveDecl")
    require(directive, "the source does not use namespace metal")
    implicit_depth = None  # of what clang itself has declared, such as a copy constructor
    for line in ours.splitlines():
        depth = line.find("-")
        if implicit_depth is not None and depth > implicit_depth:
            continue
        implicit_depth = depth if re.search(r"Decl .* implicit ", line) else None
        if implicit_depth is None and re.search(DECLARATION, line):
            require("__generic" not in line, f"no address space: {line}")
        require(not line.startswith("-VarDecl", 1) or "'const __global" in line,
                f"a variable at file scope is not constant: {line}")


def check(text):
    code = re.sub(r"(?m)^#.*", "", text)
    absent = re.search(ABSENT, code)
    require(not absent, f"Metal has no {absent and absent[0]}, or its compiler fails on it")
    # clang takes an array parameter for the thread's own, where Metal wants to be told.
    for head in re.findall(r"(?m)^static [^{;=]*\{", code):
        require(not re.search(r"[(,]\s*(const )?\w+ \w+\[", head), f"no address space: {head}")
    for kernel in KERNEL.finditer(text):
        letters = [letter for letter, _ in parameters_of(kernel, text)]
        require(letters.count("b") + letters.count("v") <= 31, "more than 31 buffers")
    check_declarations(clang(
        without_attributes(text), "-x", "clcpp", "-cl-std=clc++2021", "-cl-no-stdinc", "-target",
        "spir64", "-fsyntax-only", "-Werror", "-Wno-undefined-internal", "-Wno-undefined-inline",
        "-Wno-duplicate-decl-specifier", "-include", HEADER, "-Xclang", "-ast-dump"))


def describe(kernel, text):
    """Its entry in stand_in_kernels."""
    passed, letters, sizes = [], "", []
    for letter, kind in parameters_of(kernel, text):
        if isinstance(letter, int):
            passed.append(f"place[{letter}]")
            continue
        argument = f"arguments[{len(letters)}]"
        passed.append(f"({kind}){argument}" if letter == "b" else f"*({kind} *){argument}")
        sizes.append(f"sizeof({kind})")
        letters += letter
    return (f'{{"{kernel["name"]}", [](void *const *arguments, const unsigned *place) '
            f'{{ {kernel["name"]}({", ".join(passed)}); }}, "{letters}", {{{", ".join(sizes)}}}, '
            f'{kernel["limit"] or 0}}},\n')


def share_memory(text):
    """Makes each threadgroup variable static, and holds a kernel's sum of them to the limit."""
    names = []

    def declare(match):
        if not match["name"]:
            names.clear()
            return match[0]
        names.append(f"sizeof({match['name']})")
        return (f"static {match[0]} static_assert({' + '.join(names)} <= {SHARED_BYTES}, "
                '"too much threadgroup memory");')
    return re.sub(r"\bkernel void\b|\bthreadgroup \w+ (?P<name>\w+)(\[[^;]*)?;", declare, text)


def build(text, target, output):
    entries = "".join(describe(kernel, text) for kernel in KERNEL.finditer(text))
    text = re.sub(r"(?m)^#pragma unroll.*", "", share_memory(without_attributes(text)))
    clang(f"{text}\nstand_in_kernel stand_in_kernels[] = {{\n{entries}{{}}}};\n", "-x", "c++",
          "-std=c++14", "-target", target, "-O1", "-fno-strict-aliasing", "-fno-exceptions", "-w",
          "-fPIC", "-shared", "-nostdlib", "-include", HEADER, "-o", output)


def trim_cache():
    for path in CACHE.glob("*.*"):
        if path.stat().st_mtime < time.time() - KEPT_SECONDS:
            path.unlink(missing_ok=True)


def compile_source(source, target=None):
    """The result's path. Raises Refused with the complaints."""
    compiler = Path(shutil.which("clang")).resolve()
    key = (source, Path(__file__).read_text(), HEADER.read_text(), compiler,
           compiler.stat().st_size)
    checked = CACHE / f"{hashlib.sha256(repr(key).encode()).hexdigest()}.checked"
    result = checked.with_suffix(f".{target}") if target else checked
    if not result.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        trim_cache()
        text = preprocess(source)
        if not checked.exists():
            check(text)
            checked.touch()
        if target:
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                build(text, target, Path(folder) / "built")
                (Path(folder) / "built").replace(result)
    result.touch()
    return result


if __name__ == "__main__":
    try:
        print(compile_source(Path(sys.argv[1]).read_text(), *sys.argv[2:]), end="")
    except Refused as refusal:
        sys.exit(str(refusal))

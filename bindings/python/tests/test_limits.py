"""Bad input gives an exception, and nothing ends the interpreter."""

import gc
import json
import random
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest
import toolform
from support import STRICT, chat, schema_tool

TOOLS = toolform.compile([schema_tool("keep", value={})], "openai-chat")


def python(program):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(program)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_values_come_back_exactly():
    value = [
        None,
        True,
        -(2**63),
        2**64 - 1,
        0.1,
        1e300,
        "\0é😀",
        {"": {}, "k" * 100: []},
        {str(n): n for n in range(3000)},
    ]
    for arguments in ({"value": value}, json.dumps({"value": value}), json.dumps({"value": value}).encode()):
        assert repr(TOOLS.decode("keep", arguments).value) == repr({"value": value})


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ({"value": 2**64 + 1}, "syntax"),
        ('{"value": "\ud800"}', "syntax"),
        ({"value": "\ud800"}, "syntax"),
        ('{"value": ' + "[" * 100_000, "over-limit"),
        ({"value": "x" * (17 << 20)}, "over-limit"),
        ('{"value": 1', "cut-off"),
    ],
    ids=range(6),
)
def test_what_cannot_be_read_whole_is_a_bad_call(arguments, kind):
    with pytest.raises(toolform.InvalidCall) as caught:
        TOOLS.decode("keep", arguments)
    assert caught.value.kind == TOOLS.call("1", "keep", arguments).error.kind == kind


def test_deep_cyclic_and_swelling_objects_give_exceptions_whatever_the_recursion_limit():
    program = """
        import sys, toolform
        sys.setrecursionlimit(10**8)
        tools = toolform.compile([{"name": "keep", "inputSchema": {}}], "anthropic")
        deep, cyclic, swelling = [], {}, ["x" * 100_000]
        for _ in range(200_000):
            deep = [deep]
        cyclic["itself"] = cyclic
        for _ in range(60):
            swelling = [swelling, swelling]
        for value in (deep, cyclic):
            for attempt in (
                lambda: toolform.compile([{"name": "a", "inputSchema": {"default": value}}], "anthropic"),
                lambda: tools.decode("keep", {"a": value}),
                lambda: tools.encode("keep", {"a": value}),
                lambda: tools.calls({"content": value}),
                lambda: tools.stream().push({"delta": value}),
            ):
                try:
                    attempt()
                except (ValueError, toolform.CompileError):
                    print("refused")
            if tools.call("1", "keep", "{}").reply(value).is_error:
                print("refused")
        if tools.call("1", "keep", "{}").reply(swelling).is_error:
            print("refused")
    """
    assert python(program) == ["refused"] * 13


def test_objects_with_like_keys_keep_their_own():
    keys = ["a", "ab", "ba", "abcde", "abXde", "abcdefghi", "abcdXfghi", "a" * 17, "a" * 8 + "X" + "a" * 8, "é"]
    choose = random.Random(0)
    shapes = [["first", *choose.sample(keys, 5), "last"] for _ in range(8)]
    rows = [{key: choose.choice([None, n]) for key in shapes[n // 5 % 8]} for n in range(400)]
    decoded = TOOLS.decode("keep", {"value": rows}).value["value"]
    assert repr(decoded) == repr(rows)
    decoded[-1].clear()
    assert repr(TOOLS.decode("keep", {"value": rows}).value["value"]) == repr(rows)


def test_a_dict_may_change_while_it_is_read():
    class Meddler:
        def model_dump(self, **options):
            arguments.clear()
            return 1

    arguments = {"value": Meddler(), "other": 2}
    assert TOOLS.decode("keep", arguments).value == {"value": 1, "other": 2}


def test_a_finalizer_may_decode_while_objects_are_built():
    inner = []

    class Garbage:
        def __del__(self):
            inner.append(TOOLS.decode("keep", '{"value": {"a": 1}}').value)

    gc.collect()
    garbage = Garbage()
    garbage.itself = garbage
    text = json.dumps({"value": [{"b": [n]} for n in range(20_000)]})
    del garbage
    assert TOOLS.decode("keep", text).value == json.loads(text)
    gc.collect()
    assert inner == [{"value": {"a": 1}}]


def test_threads_share_tools():
    def work(n):
        value = {"value": [{f"key{n}": n}] * (n % 2 * 10_000 + 1)}
        return TOOLS.decode("keep", json.dumps(value)).value == value == TOOLS.calls(chat(("keep", value)))[0].arguments

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(16)))


def test_other_threads_run_during_large_work():
    # With this interval a thread never loses the GIL unless it lets go of it.
    program = """
        import json, sys, threading, toolform
        tools = toolform.compile([{"name": "keep", "inputSchema": {}}], "anthropic")
        text, go, ran = json.dumps({"value": list(range(500_000))}), threading.Event(), []
        sys.setswitchinterval(1000)
        threading.Thread(target=lambda: go.wait() and ran.append(True)).start()
        go.set()
        print(any(tools.decode("keep", text) and ran for _ in range(50)))
    """
    assert python(program) == ["True"]


def test_changing_the_declarations_changes_no_later_ones():
    TOOLS.declarations[0]["function"].clear()
    assert TOOLS.declarations[0]["function"]["name"] == "keep"


def test_importing_brings_no_framework_and_schemas_need_no_pydantic():
    program = f"""
        import sys
        before = set(sys.modules)
        import toolform
        print(*sorted({{name.split(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names))
        sys.modules["pydantic"] = None
        tools = toolform.compile([{schema_tool("now")}], "{STRICT}")
        print(tools.calls({chat(("now", {}))}).run(fallback=lambda call: {{"hour": 12}})[0].content[0]["hour"])
        try:
            toolform.compile([lambda: 1], "{STRICT}")
        except ImportError as error:
            print(str(error).split()[-1])
    """
    assert python(program) == ["toolform", "12", "'toolform[pydantic]'"]

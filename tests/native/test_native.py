"""Machine code against CPython: each test runs one source both ways, on namespaces of its own."""

import gc
import itertools
import signal
import weakref

import pytest
from support.native_worlds import World, buffer, outcome

from flatlang.base.subset import LARGEST, SMALLEST, Unwind
from flatlang.native import programs
from flatlang.native.frames import Frame


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FLATLANG_CACHE", str(tmp_path))


def agree(source, cases, name="f", **names):
    world = World(source, **names)
    cases = list(cases)
    assert world.machine.obstacles(name, *cases[0]) == []
    for arguments in cases:
        assert outcome(world.native, name, *arguments) == outcome(world.names[name], *arguments), arguments
    return world


def pairs(values):
    return itertools.product(values, repeat=2)


EDGES = [SMALLEST, SMALLEST + 1, -(2**53) - 1, -7, -1, 0, 1, 2, 3, 64, 2**53 + 1, LARGEST]
TEXTS = ["", "a", "b", "ab", "abc", "bc", "é😀", "😀"]


def test_whole_numbers():
    source = """
    def f(a, b):
        if b == 0 or b == -1:
            return (a // 8, a % 8, a // 3, a % -3, 0.0, ~a, a > b, min(a, b, 5))
        return (a // b, a % b, a >> (b & 127), a & b | a ^ 5, a / b, int(a < b) + (a == b), -7 < a <= b, max(a, b))
    """
    agree(source, pairs(EDGES))


@pytest.mark.parametrize("primitive", ["add", "subtract", "multiply"])
def test_checked_and_wrapping_arithmetic(primitive):
    agree(f"def f(a, b): return {primitive}(a, b)", pairs(EDGES))
    agree(
        f"def f(a, b): return wrapping_{primitive}(a, b), wrapping_shift(a, b & 63), unsigned_shift(a, 7)", pairs(EDGES)
    )


def test_reals_and_exact_comparison_with_whole_numbers():
    source = """
    def f(a, x):
        rounded = (floor_real(x), nearest_real(x), square_root(abs(x)), real_of_bits(bits_of_real(x)))
        return (a < x, a == x, x <= a, x != a, a + x, x * 2, x / 4, -x, x // 2.0, x % 3, int(x / 4), float(a), rounded)
    """
    agree(source, itertools.product(EDGES, [-2.5, -0.4, -0.0, 0.5, 3.0, 2.0**53, 2.0**63, -(2.0**63)]))


def test_texts():
    source = """
    def f(s, t):
        letters = list[str]()
        for letter in s + t:
            letters.append(chr(ord(letter) + 1))
        last = s[-1] if s else "none"
        return (s == t, s < t, s >= t, t in s, len(s), letters, last, s[1:], text_of(text_code(t)), s in ("ab", "b"))
    """
    agree(source, pairs(TEXTS))


def test_tuples_and_constant_tables():
    source = """
    TABLE, POINTS, WORDS = (5, -6, 7), ((1, 2), (3, 4), (5, 6)), ("one", "b", "three")
    def f(p, q):
        (a, b), c = p, q[0]
        a, b = b, a
        return (p == q, p < q, p >= q, (a, (b, c)), TABLE[a], POINTS[b], WORDS[c], p[c & 1], p + q, 7 in TABLE)
    """
    agree(source, pairs(list(pairs([-1, 0, 2]))))


def test_lists():
    source = """
    def f(n, m):
        items, rows = list[int](), [[(0, "zero", True, 0.5)]]
        for i in range(n * 9):
            items.append(i * i)
            rows[-1].append((i, "x", i > 2, i / 2))
            if i % 7 == 0:
                rows.append(rows[0][1:3])
        same = items
        same += [1, 2]
        items[0] += items.pop()
        return (items[n:m], items[-m:] + items * n, rows, 4 in items, items[:n] == items[:m], items[n:] < items[m:])
    """
    agree(source, pairs([-2, 0, 1, 3, 50]))


def test_dicts():
    source = """
    scores: dict[str, list[int]] = {"ab": [1], "c": [], "": [2, 3]}
    def f(n, key):
        seen, names = dict[tuple[int, int], int](), {"x": 1.5, key: 2.5}
        for i in range(n):
            p = (i * i % 101, -i % 3)
            seen[p] = seen[p] + 1 if p in seen else 1
        order = list[str]()
        for name in scores:
            order.append(name)
        return (seen, len(seen), names, order, scores[key] if key in scores else [0], names == {key: 2.5, "x": 1.5})
    """
    agree(source, itertools.product([0, 5, 1000], ["ab", "x", "", "zz"]))


def test_loops_and_conditions():
    source = """
    def f(start, step):
        "A docstring."
        total = 0
        for i in range(start, 3, step):
            if i == 1:
                continue
            while (total := total + i) % 5 == 0 and i % 5:
                if total > 20:
                    break
            i = 100
        return total, start or step, start and step, not start
    """
    agree(source, itertools.product([-9, 0, 3, 12], [-2, -1, 1, 4]))


def test_dead_branches_are_not_translated():
    source = "OFF = False\ndef f(a):\n if a and OFF: return {1, 2}\n return a if not OFF or unknown else [x for x in a]"
    agree(source, [(1,), (0,)])


@pytest.mark.parametrize("code", "BbHhIiqd")
def test_buffers(code):
    source = """
    def fill(target, start):
        for i in range(len(target)):
            target[i] = (start + i) % 100 - LOW
    def f(start):
        fill(data, start)
        copy_items(data, 1, data, 0, 5)
        clear_items(data, 20, 2)
        before = raw[0]
        data[0] += 1
        alike = same_items(data, 20, data, 21, 1), same_items(data, 20, data, 21, 2), same_items(data, 7, data, 9, 0)
        return data[0], data[5], data[21], data[-1], raw[0] - before, len(raw), alike
    """
    data = buffer(code, 70)
    agree(source, [(3,), (120,)], data=data, raw=data.cast("B"), LOW=0 if code.isupper() else 50)


def test_a_buffer_may_be_replaced_in_a_host_call_or_between_calls():
    source = """
    def f(n):
        for i in range(n):
            if len(data) <= i:
                grow("data", i + 1)
            data[i] += i
    """
    world = World(source, data=buffer("q", 0))
    world.native("f", 100)
    world.grow("data", 1000)
    world.native("f", 50)
    assert world.names["data"][:101].tolist() == [2 * i for i in range(50)] + list(range(50, 100)) + [0]


FAILING = """
def inner(self, n):
    if n == 0:
        raise Fault("{} and {}", [(self, "text")], 2.5)
    if n == 1:
        raise Unwind
    if n == 2:
        return host(n)
    if n == 3:
        return unwinding_host()
    return multiply(n,
                    LARGEST)
def middle(n):
    return inner(n + 10, n)
def f(self, n):
    try:
        return middle(n)
    except Unwind:
        return -1
"""


def test_faults_unwinding_and_frames():
    def host(n) -> int:
        raise KeyError(n)

    def unwinding_host() -> "int":
        raise Unwind

    world = agree(FAILING, [(7, n) for n in (0, 1, 2, 3, 4, 1)], host=host, unwinding_host=unwinding_host)
    assert outcome(world.native, "f", 7, 0)[1] == [Frame("f", 17, 7), Frame("middle", 14, 0), Frame("inner", 4, 10)]
    with pytest.raises(Unwind):
        world.native("middle", 1)


def test_host_functions_take_and_give_values_and_may_call_back():
    source = """
    level: int = 0
    def f(n) -> int:
        kept = [n, n]
        if n == 0:
            raise Fault("bottom")
        rows = echo((n, "text"), [[1.5]], n > 1)
        return (again(n - 1) if n < 4 else 0) + kept[1] + len(rows[0][0]) + level
    """

    def echo(*values) -> list[tuple[str, int]]:
        world.names["level"] = values[0][0]
        return [(repr(values), 1)]

    def again(n) -> int:
        return world.machine.entry("f")(n)

    world = World(source, echo=echo, again=again)
    assert world.machine.entry("f")(5) == world.names["f"](5) == 10 + len("((5, 'text'), [[1.5]], True)")
    assert outcome(world.machine.entry("f"), 2)[1] == [Frame("f", 8, 0), Frame("f", 8, 0), Frame("f", 6, 0)]


def test_globals_follow_the_namespace():
    world = World("rows: list[list[int]]\nname: str\ndef f(i): return rows[i][0] + len(name), rows[i]")
    with pytest.raises(NameError):
        world.machine.entry("f")(0)
    rows = [[1], [2]]
    world.names.update(rows=rows, name="abc")
    assert world.native("f", 1) == (5, [2])
    rows[1][0] = 10
    world.machine.edited(rows[1])
    world.names["name"] = "x"
    assert world.native("f", 1) == (11, [10])
    assert world.native("f", 1)[1] is rows[1]


def test_what_has_no_native_form_runs_on_cpython():
    source = """
    def odd(n) -> int:
        return sum({n, 1})
    def f(n):
        return odd(n) + 1
    def length(items):
        return len(items)
    def mixed(n):
        x = 1
        x = 2.5
        return x
    """
    world = World(source)
    assert world.native("f", 5) == 7
    assert [obstacle[:2] for obstacle in world.machine.obstacles("f", 5)] == [("odd", 3)]
    assert world.machine.entry("length")([1, 2]) == 2
    assert world.machine.entry("mixed")(1) == 2.5
    assert world.machine.entry("f")(2**70) == 2**70 + 2


def test_recursion_through_a_function_that_has_no_native_form():
    source = """
    def even(n) -> bool:
        return n == 0 or odd(n - 1) or n in {-1}
    def odd(n) -> bool:
        return n != 0 and even(n - 1)
    def f(n):
        return even(n), odd(n)
    """
    world = World(source)
    assert [world.native("f", n) for n in (4, 5)] == [(True, False), (False, True)]


def test_deep_recursion():
    source = """
    def down(n, p) -> int:
        return 0 if n == 0 else across(n, [p, p])
    def across(n, points) -> int:
        return add(down(n - 1, points[0]), points[1][1])
    """
    assert World(source).native("down", 20_000, (1, 2)) == 40_000


def test_short_lists_do_not_pile_up_and_kept_ones_survive():
    source = """
    def pair(i):
        return [i, i + 1]
    def note(rows, i):
        rows.append(pair(i))
    def f(n):
        rows, last, total = [[0]], [0], 0
        for i in range(n):
            short = pair(i)
            short.append(i)
            total += short[2]
            if i % 100_000 == 0:
                note(rows, i)
                for _ in range(3):
                    total += len(pair(i) + short)
        for i in range(5):
            total += last[0] + pair(7)[0]
            last = pair(i)
        for i in range(5):
            if i == 0:
                first = pair(40)
            total += pair(i)[0] + first[1]
        return total, rows
    def hoard(n):
        return len([0] + hoarded(n))
    def hoarded(n):
        items = [0]
        for i in range(n):
            items.append(i)
        return items
    """

    def reserve(size):
        raise MemoryError

    world = agree(source, [(300_000,)], reserve=reserve)
    with pytest.raises(MemoryError):
        world.native("hoard", 1_000_000)
    assert world.native("hoard", 10) == 12


def test_an_interrupt_gets_out_of_an_endless_loop():
    def poll() -> None:
        pass

    source = "def f():\n while True:\n  fuel[0] += 1\n  if fuel[0] % 100_000 == 0: poll()"
    world = World(source, poll=poll, fuel=buffer("q", 1))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    world.names["poll"] = lambda: (signal.setitimer(signal.ITIMER_REAL, 0.01), world.names.update(poll=poll))
    try:
        with pytest.raises(KeyboardInterrupt):
            world.native("f")
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_code_is_shared_only_where_globals_mean_the_same_and_is_freed(monkeypatch):
    monkeypatch.setattr(programs, "_recent", programs.deque(maxlen=3))
    source = "def f(): return SIZE, 'long text'"
    assert [repr(World(source, SIZE=size).native("f")[0]) for size in (1, True, 1, 2)] == ["1", "True", "1", "2"]
    assert len(programs._recent) == 3
    code = weakref.ref(programs._recent[-1].code)
    World(source, SIZE=3).native("f")
    gc.collect()
    assert code() is None

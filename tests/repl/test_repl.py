"""The REPL: through a pseudo-terminal, and with piped entries."""

import shlex

import pytest
from support.living import ANT, live, piped
from support.running import EXAMPLES, FLATLANG, command, printed
from support.terminals import Terminal

from flatlang.check.functions import FUNCTIONS
from flatlang.repl.driving import keys_for
from flatlang.repl.topics import explained
from flatlang.repl.usage import USAGES
from flatlang.syntax.sources import standard_rules
from flatlang.syntax.tokens import keywords

UP, RIGHT, BACKSPACE, CTRL_C, CTRL_D = "\x1b[A", "\x1b[C", "\x7f", "\x03", "\x04"


class Prompt(Terminal):
    def __init__(self, folder, arguments):
        super().__init__(f"HOME=$PWD XDG_STATE_HOME=$PWD/state exec {shlex.join(FLATLANG)} {arguments}", folder)
        # The status line waits for the terminal to say where the cursor is.
        self.screen.write_process_input = self.child.send
        self.sees(r"(?m)^>>> +$")

    def enter(self, keys, answer=""):
        """Waits for the answer, and for the empty prompt after it."""
        self.child.send(keys + "\r")
        return self.sees(rf"(?ms){answer}.*^>>> +$(?!.*^(>>>|\.\.\.))")

    def paste(self, text, answer):
        self.enter(f"\x1b[200~{text}\x1b[201~", answer)


@pytest.fixture
def start(tmp_path):
    prompts = []

    def started(arguments=""):
        prompts.append(Prompt(tmp_path, arguments))
        return prompts[-1]

    yield started
    for prompt in prompts:
        prompt.child.close(force=True)


def test_a_whole_sitting(start, tmp_path):
    prompt = start()
    prompt.enter("world unbounded:\rcell shade: white | black\r", r"cell shade: white \| black")
    turns = "if here.sh\t == bla\t:\rturn left; here.shade = white\relse:\rturn right; here.shade = black\r"
    prompt.enter(
        f"agent Ant:\ron step:\r{turns}{BACKSPACE}move\r", r"^\.\.\. {9}if here.shade == black:.*^\.\.\. {9}move"
    )
    prompt.enter("let ant = spawn A\t at (0, 0); run 5; ant.hea\t", r"^west")
    prompt.sees(r"tick 5 \| 1 agent")
    prompt.enter("run 2; ant.y // 0", r"error: [^\n]*zero")
    prompt.enter('"still at {tick}"', "still at 5")

    prompt.paste('agent Ant follows color_flip("RLR")\nuse color_flip\nprint "pasted", tick', "^pasted 5")
    prompt.child.send('print "going" + "!"; run 1e15\r')
    prompt.sees(r"tick [\d,]+  [\d,]+/s")
    prompt.child.send(CTRL_C)
    tick = int(prompt.sees(r"stopped by Ctrl-C; the world is at tick (\d+)")[1])
    prompt.sees(rf"tick {tick:,} \| 1 agent")
    prompt.enter(f":back {tick - 1000}", "back at tick 1000")
    prompt.enter('agent Ant follows color_flip("LLRR")\rrun 500; "now {tick}"', "now 1500")
    prompt.enter(":undo", "undid `run 500")
    prompt.enter(":save saved.flat", "saved saved.flat")
    prompt.enter(":picture typed.txt", "wrote typed.txt")
    prompt.child.send(CTRL_D)
    assert prompt.exit_status() == 0
    assert command("run", tmp_path / "saved.flat", "-o", tmp_path / "run.txt").returncode == 0
    assert (tmp_path / "run.txt").read_text() == (tmp_path / "typed.txt").read_text()
    assert "restore_tick(1000)" in (tmp_path / "saved.flat").read_text()


def test_history_watching_and_driving(start, tmp_path):
    (tmp_path / "a.flat").write_text(
        "use arrows\nparam side = 2\nworld side by side\nagent P follows arrows:\n    on step: turn right\n"
        "let p = spawn P at (0, 0)"
    )
    (folder := tmp_path / "state" / "flatlang").mkdir(parents=True)
    (folder / "history").write_text("\n# earlier\n+6 * 7\n")
    prompt = start("repl a.flat --set side=5")
    prompt.child.send(UP)
    prompt.sees(r">>> 6 \* 7")
    prompt.enter("", "^42")
    prompt.child.send(":drive P\r")
    prompt.sees("driving P 1")
    prompt.child.send(UP + RIGHT * 3 + BACKSPACE + "u ")
    prompt.sees("tick 1 .*driving")
    prompt.child.send("q")
    prompt.sees(r"(?m)^>>> +$")
    prompt.enter("p.here", r"^\(2, 2\)")
    prompt.child.send(":watch\r")
    prompt.sees("speed")
    prompt.child.send(" ")
    tick = int(prompt.sees(r"tick (\d+) .*paused")[1])
    prompt.child.send("q")
    prompt.sees(rf"tick {tick} \| 1 agent \| 5 by 5")
    prompt.child.send(":quit\r")
    assert prompt.exit_status() == 0
    assert "+p.here\n" in (folder / "history").read_text()


def test_piped_entries_go_on_after_an_error(tmp_path):
    (tmp_path / "in").write_text("8 9")
    rows = [
        "\ufeffparam n = 1",
        "if n > 1:",
        "",
        "    print read_int()",
        "else: pass",
        "n +",
        ":watch",
        "n",
        ":quit",
        "n",
    ]
    result = command("--set", "n=2", "--input", tmp_path / "in", input="\r\n".join(rows))
    assert (result.stdout, result.returncode) == ("8\n2\n", 1)
    assert "--> <stdin>:6:" in result.stderr and "`:watch` needs a terminal" in result.stderr


@pytest.mark.parametrize(
    ("name", "input"),
    [
        ("martian_robots", "5 3\n1 1 E\nRFRFRFRF\n3 2 N\nFRRFLLFFRRFLL\n0 3 W\nLLFFFLFLFL\n"),
        ("grid_ant", "3 3\n0 0 0\n1 1 1\n1 1 1\n1 1 U 6\n"),
        ("mirrored_maze", "1 3\n..F\n1 1\n1 2\n1 3\n"),
        ("langtons_ant", ""),
        ("ice", ""),
        ("mine_carts", (EXAMPLES / "mine_carts.in").read_text()),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_a_piped_script_does_as_the_file_does(name, input):
    path = EXAMPLES / f"{name}.flat"
    assert piped(path.read_text(), input=input) == (printed(path, input=input), [])


def test_a_piped_save_may_hand_an_agent_to_a_rule(tmp_path):
    script = "world 9 by 1\nagent Hare\nlet hare = spawn Hare at (0, 0)\n"
    rule = "rule chasing(prey: Hare):\n    on step: move toward(here, prey.here)\n"
    interpreter = live(script)
    interpreter.execute(f"{rule}agent Dog follows chasing(hare)\nspawn Dog at (8, 0)\nrun 2")
    interpreter.save(path := tmp_path / "hunt.flat")
    assert piped(path.read_text() + "run 3\nfirst(Dog).x") == ("3\n", [])


def test_commands_that_go_wrong(tmp_path):
    rows = [
        ":bak",
        ":undo",
        ":load",
        ":undo 3",
        f":input {tmp_path}/no",
        ":back x",
        f":save {tmp_path}/a.png",
        ":help ?",
    ]
    words = ["no command", "nothing to undo", "takes FILE", "takes nothing", "No such", "`x`", "`.flat`", "no help"]
    said, errors = piped("\n".join([*rows, "1 + 1"]))
    assert said == "2\n"
    assert all(word in error for word, error in zip(words, errors, strict=True)), errors


def test_input_and_load(tmp_path):
    (tmp_path / "in put").write_text("3 4")
    (tmp_path / "a.flat").write_text("print twice(read_int())\ndef twice(n): return 2 * n")
    assert piped(f':input "{tmp_path}/in put"\n:load {tmp_path}/a.flat\ntwice(read_int())') == ("6\n8\n", [])


def test_help_covers_every_word():
    script = live(ANT)
    assert all(explained(word, script) for word in (*keywords(), *FUNCTIONS, *USAGES, *standard_rules()))
    assert "on edge:" in explained("scent", script)
    assert explained("Ant", script) == 'agent Ant follows color_flip("LR")'


@pytest.mark.parametrize(
    ("commands", "keys"),
    [
        ("L R F", {"up": "F", "left": "L", "right": "R", "f": "F"}),
        ("N E S W", {"up": "N", "down": "S", "left": "W", "e": "E"}),
        ("a A push pull", {"a": "a", "A": "A", "p": "push", "1": "pull"}),
    ],
)
def test_keys_for_commands(commands, keys):
    assert keys.items() <= keys_for(commands.split()).items()

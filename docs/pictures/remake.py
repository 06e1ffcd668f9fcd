"""Remakes the gallery's pictures with `flatlang run -o`: `python docs/pictures/remake.py [NAME...]`."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
EXAMPLES = FOLDER.parent.parent / "examples"

# For each picture: its example, then its params.
PICTURES = {
    "highway.gif": ["langtons_ant", "steps=11500"],
    "square.png": ["turmite", "table=LRRRRRLLR", "steps=70000"],
    "cardioid.png": ["turmite", "table=LLRR", "steps=2000000"],
    "triangle.png": ["turmite", "table=RRLLLRLLLRRR", "steps=32000"],
    "spiral.png": ["turmite", "table={{{1,8,1},{1,8,1}},{{1,2,1},{0,1,0}}}", "steps=10211"],
    "hex_ant.png": ["hex_ant", "steps=30000"],
    "two_ants.gif": ["two_ants", "steps=3066"],
    "ant_on_life.png": ["ant_on_life"],
    "fading_scent.png": ["fading_scent"],
    "rotated_controls.png": ["rotated_controls"],
    "mirror_tiles.png": ["mirror_tiles"],
    "ice.png": ["ice"],
    "portals.png": ["portals"],
    "keys_and_doors.png": ["keys_and_doors"],
    "minotaur.gif": ["minotaur"],
    "sokoban.gif": ["sokoban"],
    "rush_hour.gif": ["rush_hour"],
    "grazing.png": ["grazing"],
    "termites.png": ["termites"],
    "forest_fire.png": ["forest_fire", "size=(240, 135)", "steps=300"],
    "schelling.png": ["schelling"],
    "foraging_ants.png": ["foraging_ants", "steps=170"],
    "sugarscape.png": ["sugarscape"],
    "flocking.png": ["flocking"],
    "epidemic.png": ["epidemic", "steps=45"],
    "gray_scott.png": ["gray_scott", "size=(160, 90)", "steps=12000"],
    "evacuation.png": ["evacuation"],
    "life.gif": ["life", "generations=90"],
}

for name in sys.argv[1:] or PICTURES:
    example, *params = PICTURES[name]
    settings = [f"--set={param}" for param in params]
    command = [sys.executable, "-m", "flatlang", "run", EXAMPLES / f"{example}.flat", *settings, "-o", FOLDER / name]
    if (puzzle := EXAMPLES / f"{example}.in").exists():
        command += ["--input", puzzle]
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)

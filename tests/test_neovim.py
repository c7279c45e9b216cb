import json
import os
import subprocess

from support.processes import PATH, ROOT


def test_neovim_shows_a_flag_and_a_hover_and_applies_a_rewrite(installed, program, tmp_path):
    script = json.dumps(str(ROOT / "tests/support/neovim.lua"))
    text = "😀 Café news. The build takes a long time."
    (tmp_path / "notes.md").write_text(text + "\n", encoding="utf-8")
    command = [
        program("nvim"),
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        ROOT / "editors/neovim/hyperbole.lua",
        tmp_path / "notes.md",
    ]
    command += [
        "-c",
        f"autocmd VimEnter * lua vim.schedule(function() dofile({script}) end)",
    ]
    env = os.environ | {"PATH": PATH, "XDG_STATE_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    result = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, env=env, timeout=400)
    assert result.returncode == 0, result.stderr
    seen = json.loads(result.stdout)
    assert seen["flag"] == "a long time"
    assert seen["hover"].startswith("Likelihood of exaggeration")
    assert seen["line"] == text.replace("a long time", seen["title"].split("“")[2].split("”")[0])

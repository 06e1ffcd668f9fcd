"""The browser's viewer: plain ES modules. `replay.js` starts the page that `recording/page.py` makes of them."""

# SPDX-License-Identifier: GPL-2.0
"""Sphinx's settings. The version comes from "make manual"."""

project: str = "pmuscope"

highlight_language: str = "none"
# It would turn --json into a dash.
smartquotes: bool = False

html_show_copyright: bool = False
html_theme_options: dict[str, str] = {"page_width": "1200px", "body_max_width": "none"}

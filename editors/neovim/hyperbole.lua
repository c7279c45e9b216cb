-- Neovim 0.11 or later. Put this in ~/.config/nvim/plugin/.
vim.lsp.config("hyperbole", {
  cmd = { "hyperbole", "lsp" },
  filetypes = {
    "text", "markdown", "mdx", "quarto", "tex", "plaintex", "rst", "asciidoc", "org", "typst", "html", "gitcommit", "mail",
  },
  root_markers = { ".hyperbole.toml", ".git" },
  settings = { hyperbole = { level = "strong" } },
})
vim.lsp.enable("hyperbole")

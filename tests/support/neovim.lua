-- Run after the documented set-up, in a buffer whose first line has a flat phrase. Prints what it saw, as JSON.
local seen = {}
local function await(what, condition)
  if not vim.wait(120000, condition, 20) then
    io.stderr:write("gave up waiting for " .. what)
    vim.cmd("cquit")
  end
end

await("a flag", function() return #vim.diagnostic.get(0) > 0 end)
local flag, line = vim.diagnostic.get(0)[1], vim.api.nvim_get_current_line()
seen.flag = line:sub(flag.col + 1, flag.end_col)
vim.api.nvim_win_set_cursor(0, { 1, flag.col })

vim.lsp.buf.hover()
await("a hover", function() return vim.b.lsp_floating_preview end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, 1, false)[1]

vim.ui.select = function(items, options, choose)
  seen.title = options.format_item(items[1])
  choose(items[1])
end
vim.lsp.buf.code_action()
await("a rewrite", function() return vim.api.nvim_get_current_line() ~= line end)
seen.line = vim.api.nvim_get_current_line()

io.stdout:write(vim.json.encode(seen))
vim.cmd("qall!")

-- Opens a file, notes what the editor shows, applies the first code action, saves, and prints what it saw.
vim.cmd.edit(arg[1])

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "no " .. what)
end

await("diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
await("hint", function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0 end)
local found, hint = vim.diagnostic.get(0)[1], vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint.label
local underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.ui.select = function(actions, _, choose) choose(actions[1]) end
vim.lsp.buf.code_action()
await("end of the finding", function()
  return not vim.iter(vim.diagnostic.get(0)):any(function(each) return each.code == found.code end)
end)
vim.cmd("silent write")
io.stdout:write(vim.json.encode({ code = found.code, underlined = underlined, hint = hint }))

-- Nanoseconds for a Neovim plugin to ask, under pcall, for a buffer variable that is not set.
-- usage: nvim --clean --headless -S neovim.lua [-- --operations=N]
local here = debug.getinfo(1, "S").source:match("^@(.*/)")
local time_batches = dofile(here .. "../workloads/batches.lua")

local function ask()
  local ok, message = pcall(vim.api.nvim_buf_get_var, 0, "unset")
  assert(not ok and message == "Key not found: unset", message)
end

local ok, result = pcall(time_batches, ask, vim.v.argv)
local stream = ok and io.stdout or io.stderr
stream:write(result, "\n")
vim.cmd(ok and "qall!" or "cquit")

-- Rejects requests for GPUs that name no type. It works as job_submit.lua, or from the end of a site's own, above
-- its final return if it has one:
--   dofile("/etc/slurm/gresdeck-require-type.lua")
-- The types are used only in the error message. false exempts a partition.
-- SETTINGS

local site_submit, site_modify = slurm_job_submit, slurm_job_modify
local REQUESTS = { "tres_per_job", "tres_per_node", "tres_per_socket", "tres_per_task" }
local REFUSED = slurm.ESLURM_INVALID_GRES or slurm.ERROR
local NOT_SET = 0xfffe

-- Slurm has written gpu:2, gres:gpu:2, gres/gpu:2 and gres/gpu=2. Returns whether any item is untyped, and any typed.
local function kinds(request)
  local untyped, typed = false, false
  for item in string.gmatch(request or "", "[^,]+") do
    local name, second = string.match(string.gsub(item, "^gres[:/]", ""), "^([^:=]*)[:=]?([^:=]*)")
    local has_three = string.match(item, "gpu:[^:=]+[:=]%d")
    if name == "gpu" and not has_three and (second == "" or string.match(second, "^%d+[kKmMgGtTpP]?$")) then
      untyped = untyped or tonumber(second) ~= 0
    elseif name == "gpu" and not string.match(item, "[:=]0+$") then
      typed = true
    end
  end
  return untyped, typed
end

local function default_partition(partitions)
  for name, partition in pairs(partitions or {}) do
    if partition.flag_default == 1 then return name end
  end
  return ""
end

-- The function 'field' returns the value that the job would have for a field.
local function verdict(field, tasks_per_gpu, partitions)
  local untyped, typed = false, false
  for _, name in ipairs(REQUESTS) do
    local one_untyped, one_typed = kinds(field(name))
    untyped, typed = untyped or one_untyped, typed or one_typed
  end
  -- --ntasks-per-gpu alone makes Slurm add GPUs of any type.
  if not untyped and (typed or (tasks_per_gpu or NOT_SET) >= NOT_SET) then return slurm.SUCCESS end
  for name in string.gmatch((field("partition") or default_partition(partitions)) .. ",", "([^,]*),") do
    local types = types_of[name]
    if types == nil then types = types_elsewhere end
    if types then
      slurm.log_user("%s", "Name a GPU type, as in --gres=gpu:" .. string.match(types, "[^,]+") .. ":1. The types are: " .. types .. ".")
      return REFUSED
    end
  end
  return slurm.SUCCESS
end

function slurm_job_submit(job, partitions, uid)
  local status = site_submit and site_submit(job, partitions, uid) or slurm.SUCCESS
  if status ~= slurm.SUCCESS then return status end
  return verdict(function(name) return job[name] end, job.ntasks_per_tres, partitions)
end

function slurm_job_modify(change, job, partitions, uid)
  local status = site_modify and site_modify(change, job, partitions, uid) or slurm.SUCCESS
  -- A job from before this rule can still be held, renamed or given more time.
  local concerned = change.partition ~= nil
  for _, name in ipairs(REQUESTS) do concerned = concerned or change[name] ~= nil end
  if status ~= slurm.SUCCESS or not concerned then return status end
  return verdict(function(name) return change[name] or job[name] end, nil, partitions)
end

/**
 * Applies a batch of steps, as `packSteps` writes it: first all that is given back, then each take in order.
 *
 * A bucket is a sorted set of permits, each scored with the time at which it stops counting: a minute after it was
 * taken for a rate, and past its timeout for a slot. So a rate holds over every minute rather than on average, and
 * the slots of a crashed replica free themselves. All times are Redis's own, and an empty Redis is a valid state.
 */
export const limitsScript = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local batch = cjson.decode(ARGV[1])
local counts, added, breakers, pauses = {}, {}, {}, {}

local function count(key)
  if not counts[key] then
    redis.call('ZREMRANGEBYSCORE', key, '-inf', now)
    counts[key], added[key] = redis.call('ZCARD', key), {}
  end
  return counts[key]
end

local function pausedMs(key)
  pauses[key] = pauses[key] or redis.call('PTTL', key)
  return pauses[key]
end

local function breaker(key)
  if not breakers[key] then
    local saved = redis.call('HMGET', key, 'failures', 'probes', 'probeAt')
    breakers[key] = { failures = tonumber(saved[1]) or 0, probes = tonumber(saved[2]) or 0, probeAt = tonumber(saved[3]) or 0 }
  end
  return breakers[key]
end

local function saveBreaker(key, state)
  redis.call('HSET', key, 'failures', state.failures, 'probes', state.probes, 'probeAt', state.probeAt)
  redis.call('PEXPIRE', key, state.probes > 0 and 86400000 or 300000)
end

-- An open breaker lets one request through after 1, 2, 4 and 8 seconds, and then every 10.
local function scheduleProbe(key, state)
  state.probeAt = now + math.min(1000 * 2 ^ state.probes, 10000)
  state.probes = math.min(state.probes + 1, 5)
  saveBreaker(key, state)
end

-- One command adds all of a bucket's new permits.
local function store(key)
  if #added[key] > 0 then redis.call('ZADD', key, unpack(added[key])) end
  added[key] = {}
end

local function take(id, gate, places)
  for _, key in ipairs(gate.breakers) do
    if breaker(key).probeAt > now then return { 'broken', breaker(key).probeAt - now } end
  end
  if pausedMs(gate.pause) > 0 then return { 'paused', pausedMs(gate.pause) } end
  for index, place in ipairs(places) do
    local bucket = batch.buckets[place]
    local excess = count(bucket.key) - bucket.limit
    if excess >= 0 then
      store(bucket.key)
      local freeAt = redis.call('ZRANGE', bucket.key, excess, excess, 'WITHSCORES')[2]
      return { 'full', freeAt - now, index - 1 }
    end
  end
  for _, place in ipairs(places) do
    local bucket = batch.buckets[place]
    local permits = added[bucket.key]
    bucket.score = bucket.score or string.format('%d', now + bucket.ms)
    permits[#permits + 1] = bucket.score
    permits[#permits + 1] = id
    counts[bucket.key] = counts[bucket.key] + 1
  end
  for _, key in ipairs(gate.breakers) do
    if breaker(key).probes > 0 then scheduleProbe(key, breaker(key)) end
  end
  return { 'taken' }
end

-- Returns 'opened', 'closed' or 'same' for each verdict.
local function report(step)
  if step.pause and step.pause.ms > pausedMs(step.pause.key) then
    redis.call('SET', step.pause.key, 1, 'PX', step.pause.ms)
    pauses[step.pause.key] = step.pause.ms
  end
  local changes = {}
  for index, verdict in ipairs(step.verdicts) do
    local state = breaker(verdict.key)
    changes[index] = 'same'
    if verdict.healthy and state.failures > 0 then
      if state.probes > 0 then
        changes[index] = 'closed'
        redis.call('SREM', step.openBreakers, verdict.key)
      end
      redis.call('DEL', verdict.key)
      breakers[verdict.key] = nil
    elseif not verdict.healthy and state.probes == 0 then
      state.failures = state.failures + 1
      saveBreaker(verdict.key, state)
      if state.failures >= verdict.breakAfter then
        changes[index] = 'opened'
        redis.call('SADD', step.openBreakers, verdict.key)
        redis.call('PEXPIRE', step.openBreakers, 86400000)
        scheduleProbe(verdict.key, state)
      end
    end
  end
  return changes
end

for key, ids in pairs(batch.freed) do redis.call('ZREM', key, unpack(ids)) end
local reported, taken = {}, {}
for index, place in ipairs(batch.reported) do reported[index] = report(batch.reports[place]) end
for index, step in ipairs(batch.takes) do taken[index] = take(step[1], batch.gates[step[2]], step[3]) end
for key in pairs(added) do
  store(key)
  -- Longer than any permit counts.
  redis.call('PEXPIRE', key, 180000)
end
return cjson.encode({ reported = reported, taken = taken })
`;

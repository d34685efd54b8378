-- For wrk. Every request has a new text, made of halves of two real ones, and new ids.
-- The file holds, with NUL between them: head, item, tail, then the halves. See load.py.

local head, item, tail, halves, items, serial

function init(args)
  local parts = {}
  for part in assert(io.open(args[1], "rb")):read("*a"):gmatch("(%Z*)%z") do parts[#parts + 1] = part end
  head, item, tail = table.remove(parts, 1), table.remove(parts, 1), table.remove(parts, 1)
  halves, items, serial = parts, tonumber(args[2]), tonumber(args[3])
  keys = {}
  for position = 4, #args do keys[#keys + 1] = "Bearer " .. args[position] end
  math.randomseed(serial)
end

function request()
  local bodies, random, texts = {}, math.random, #halves / 2
  for position = 1, items do
    serial = serial + 1
    bodies[position] = item:gsub("<(%u+)>", {
      N = string.format("%d", serial),
      TEXT = halves[2 * random(texts) - 1] .. halves[2 * random(texts)],
      AUTHOR = random(1000000),
      PAGE = random(5000),
      STARS = random(5),
      IP = string.format("198.%d.%d.%d", random(18, 19), random(250), random(250)),
    })
  end
  if #keys > 0 then wrk.headers["Authorization"] = keys[random(#keys)] end
  return wrk.format("POST", nil, nil, head .. table.concat(bodies, ",") .. tail)
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format('\n{"requests": %d, "seconds": %f, "errors": %d, "p99_ms": %f}\n', summary.requests,
    summary.duration / 1e6, e.connect + e.read + e.write + e.status + e.timeout, latency:percentile(99) / 1000))
end

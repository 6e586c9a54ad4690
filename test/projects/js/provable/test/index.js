const assert = require("assert")
const lib = require("..")

describe("lib", function () {
	it("runs", async function () {
		new lib.Stack().push("a")
		assert.ok(lib.percent(5))
		await lib.later(3)
		Array.from(lib.twice("a"))
		lib.mark({ id: 1 })
		lib.need("Ann")
		lib.age(5)
	})
})

"""`orbit runner`: starts agents on this machine when Orbit has work for them. It imports nothing of the server.

`loop` waits for work, and starts one `worker` process for each run. The worker hands a `Work` to the `Adapter` of the
agent's kind, and leaves the run's report in the `journal`, from where it is sent to Orbit.
"""

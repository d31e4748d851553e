org: demo

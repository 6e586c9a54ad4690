node lint.js && mocha

/** A jest reporter that says nothing. The usual one ticks every second, which would hide that a test has nothing pending. */
export default class Reporter {
  onRunComplete(): void {}
}

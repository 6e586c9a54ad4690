/** A password needs eight characters, a capital letter and a digit. */
export function isStrong(password) {
  if (password.length < 8) return false;
  if (!/[A-Z]/.test(password)) return false;
  if (!/\d/.test(password)) return false;
  return true;
}

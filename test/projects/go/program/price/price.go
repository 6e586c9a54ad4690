/*
Prices are whole cents. This
package provides the arithmetic.
*/
package price

func Double(cents int) int { return cents * 2 }

func Next(cents int) int { return cents + 5 }

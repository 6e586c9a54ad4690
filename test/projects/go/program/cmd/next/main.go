package main

import "example.com/program/price"

func main() { println(price.Next(10)) }

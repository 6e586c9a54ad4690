package lib

func Score() int { return 9 }

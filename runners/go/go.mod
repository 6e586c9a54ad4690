module corral/runners

go 1.18

(c, p) -> if(p = 0, 0, cityHash64(p, cityHash64(c)))

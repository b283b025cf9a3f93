7 3 the 0.25
3 5 black 1
3 5 <eps> 2
5 1 cat
3 1 blackcat 4
1 0.25

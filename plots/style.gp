set border 3 back linewidth 1 linecolor rgb "#8A929B"
set tics out nomirror scale 0.5, 0 textcolor rgb "#424A53"
set xtics offset 0, 0.3
set style line 100 linetype 1 linewidth 1 linecolor rgb "#E6E9ED"
set key reverse Left samplen 1.6 spacing 1.05 textcolor rgb "#22272E"
set colorbox noborder
set clip two

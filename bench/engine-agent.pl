# The agent of engine.mjs. It is Perl because Node would take longer to start than the engine spends on a job.
# It reports each planted line in its job, upholds every finding, and proves none.
use strict;

my $job = do { local $/; <STDIN> };
my ($role) = $job =~ /"role":\s*"(\w+)"/;
my (@findings, @rulings);
if ($role eq "hunter") {
  my ($files) = $job =~ /"files":\s*\[([^\]]*)\]/;
  while ($job =~ /isWrong(\d+) = /g) {
    my $n = $1;
    my ($file) = $files =~ m{("[^"]*/m$n\.js")} or next;
    push @findings, qq({"file":$file,"startLine":84,"endLine":84,"quote":"age > $n;","category":"logical",)
      . qq("severity":"high","confidence":"high","title":"An age of $n is refused","what":"The bound is left out.",)
      . qq("why":"People are turned away.","fix":"Include the bound."});
  }
}
my $verdict = $role eq "skeptic" ? "stands" : "bug";
push @rulings, qq({"id":"$1","verdict":"$verdict","severity":"high","confidence":"high","reason":"It is so."})
  while $job =~ /"id":\s*"([0-9a-f]{8})"/g;
printf qq({"findings":[%s],"rulings":[%s],"proofs":[]}\n), join(",", @findings), join(",", @rulings);

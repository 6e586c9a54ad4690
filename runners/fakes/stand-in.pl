# Stands in for a Perl script.
exec '/bin/sh', '/corral/act.sh', $^X, @ARGV unless caller;

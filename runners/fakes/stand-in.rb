# Stands in for a Ruby script.
require 'rbconfig'
exec('/bin/sh', '/corral/act.sh', RbConfig.ruby, *ARGV) if $PROGRAM_NAME == __FILE__

package main

import _ "time/tzdata" // Windows has no zones under the names that jobs and configs use

python: ["3.13"]
# The oldest glibc that the package runs on: that of Debian 10 and RHEL 8.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]

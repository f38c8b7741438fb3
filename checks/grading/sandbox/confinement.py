"""What a student's process may do. Landlock decides the files, seccomp the system calls, and rlimits the amounts."""

import errno
import os
import resource
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seccompy import Filter

LARGEST_FILE = 16 << 20
MOST_OPEN_FILES = 128
MOST_THREADS = 64

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share", "/nix/store", "/dev/urandom")
_SETTINGS = ("/etc/ld.so.cache", "/etc/localtime")
# Computing, memory, threads, clocks, and the file operations that Landlock checks. It does not check chmod or utime.
_HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate flock
    open openat stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    mmap munmap mremap mprotect madvise brk mbind futex set_robust_list set_tid_address rseq membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm exit exit_group
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep poll ppoll select pselect6
    getpid getppid gettid getuid geteuid getgid getegid getgroups getrandom getrusage getrlimit uname sysinfo
    sched_yield sched_getaffinity getcpu
"""
_REFUSED = "socket socketpair fork vfork clone execve kill tgkill prlimit64 fcntl chmod fchmod fchmodat"
_CLONE_THREAD = 0x10000
_FIOCLEX, _FIONCLEX, _F_DUPFD_CLOEXEC, _F_SETLKW = 0x5451, 0x5450, 1030, 7


class Confinement:
    """Built once, and entered by each student's process. `missing` names what this machine cannot enforce."""

    def __init__(self, libraries: Sequence[str], hidden: Sequence[str]) -> None:
        self.missing: list[str] = []
        self._readable: list[Path] | None = None
        self._filter = None
        if sys.platform != "linux":
            self.missing.append("confinement needs Linux")
            return
        import landlockpy
        import seccompy

        try:
            landlockpy.Ruleset().close()
            roots = [*libraries, f"{sys.base_prefix}/lib", *_SYSTEM, *_SETTINGS]
            secrets = [Path(path).resolve() for path in hidden]
            self._readable = [part for root in roots for part in _without(Path(root).resolve(), secrets)]
        except OSError:
            self.missing.append("the kernel does not offer Landlock (Linux 5.13 and later do)")
        try:
            if seccompy.supported():
                self._filter = _system_calls()
        except OSError:
            pass
        if self._filter is None:
            self.missing.append("seccomp filters are not available")

    def enter(self, scratch: str, *, user: tuple[int, int] | None, memory: int, seconds: int) -> None:
        """Irreversible. Any failure raises, so that student code never runs with less than was promised."""
        limits = {"AS": memory, "CPU": seconds, "FSIZE": LARGEST_FILE, "NOFILE": MOST_OPEN_FILES, "CORE": 0}
        if user or self._filter is None:
            limits["NPROC"] = MOST_THREADS if user else 1
        if sys.platform != "linux":
            del limits["AS"]  # macOS refuses it.
        for name, amount in limits.items():
            kind = getattr(resource, f"RLIMIT_{name}")
            ceiling = resource.getrlimit(kind)[1]
            allowed = amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling)
            resource.setrlimit(kind, (allowed, allowed))
        if self._readable is not None:
            _restrict_files(self._readable, scratch)
        if user:
            os.setgroups([])
            os.setgid(user[1])
            os.setuid(user[0])
        if self._filter is not None:
            self._filter.load()


def _without(root: Path, secrets: Sequence[Path]) -> Iterator[Path]:
    """Landlock only grants whole trees, so a tree that holds a secret is granted piece by piece."""
    if root in secrets or not root.exists():
        return
    if not any(secret.is_relative_to(root) for secret in secrets):
        yield root
        return
    for entry in root.iterdir():
        if not entry.is_symlink():
            yield from _without(entry, secrets)


def _restrict_files(readable: Sequence[Path], scratch: str) -> None:
    from landlockpy import AccessFS as Access
    from landlockpy import Ruleset, Scope

    reading = Access.READ_FILE | Access.READ_DIR
    writing = Access.WRITE_FILE | Access.TRUNCATE
    tidying = Access.MAKE_REG | Access.MAKE_DIR | Access.REMOVE_FILE | Access.REMOVE_DIR | Access.REFER
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in readable:
            with suppress(FileNotFoundError, PermissionError):
                rules.allow_path(path, reading if path.is_dir() else Access.READ_FILE)
        for folder in filter(os.path.isdir, sys.path):
            rules.allow_path(folder, Access.READ_DIR)  # `import` lists each of these.
        rules.allow_path(os.devnull, Access.READ_FILE | writing)
        rules.allow_path(scratch, reading | writing | tidying)
        rules.restrict()


def _system_calls() -> "Filter":
    from seccompy import Action, CmpOp, Filter

    # ENOSYS for whatever is not listed makes the C library fall back on an older call that is.
    calls = Filter(Action.ERRNO | errno.ENOSYS)
    calls.allow("clone", args=[(0, CmpOp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)])
    calls.allow("prlimit64", args={0: 0, 2: 0})
    calls.allow("fcntl", args=[(1, CmpOp.LE, _F_SETLKW)])
    calls.allow("fcntl", args={1: _F_DUPFD_CLOEXEC})
    for request in (_FIOCLEX, _FIONCLEX):
        calls.allow("ioctl", args={1: request})
    calls.errno("ioctl", errno.ENOTTY)
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            # Before Linux 6.2, Landlock lets a file be emptied by an open that does not ask to write.
            emptying = (flags, CmpOp.MASKED_EQ, mode | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC)
            with suppress(ValueError):  # Not every processor has every call.
                calls.errno(name, errno.EACCES, args=[emptying])
    for name in _HARMLESS.split():
        with suppress(ValueError):
            calls.allow(name)
    for name in _REFUSED.split():
        with suppress(ValueError):
            calls.errno(name, errno.EPERM)
    _ = calls.program  # Compiled once, before the processes fork.
    return calls

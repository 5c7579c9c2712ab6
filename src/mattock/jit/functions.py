"""`@kernel` and `@inline`: compiled functions whose signatures are their annotations.

Numba links a callee into each caller and optimises it again there, so a deep call tree takes minutes to
compile. A kernel is compiled once, on its own, and other kernels call it through a pointer. That keeps
compile time linear, lets processes share the work, and recompiles only what an edit touches.
"""

import contextlib
import ctypes
import enum
import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast, get_args, get_origin, get_type_hints

import llvmlite.binding
import numba
import platformdirs
from llvmlite import ir
from numba.core import caching, cgutils
from numba.core.typing import templates
from numba.extending import lower_builtin

from mattock.errors import StateError
from mattock.jit.layout import PoolStorage, Struct, StructMeta, ctype_of, describe
from mattock.jit.lowering import ADDRESS, BOUNDS_CHECK, annotation_type

P = ParamSpec("P")
R = TypeVar("R")

# No reference counts, hence no allocation. No fast-math, so every CPU computes the same bits.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "boundscheck": BOUNDS_CHECK}


class Function:
    """What kernels and inline functions share: a fixed signature, and a record of what they use."""

    def __init__(self, source: Any) -> None:
        functools.update_wrapper(self, source)
        self.source = source
        self.name = f"{source.__module__}:{source.__name__}"
        self.hints = get_type_hints(source, include_extras=True)
        result = annotation_type(self.hints.pop("return"))
        self.signature = result(*map(annotation_type, self.hints.values()))
        template = templates.make_concrete_template(self.name, self, [self.signature])
        templates.infer_global(self, numba.types.Function(template))
        lower_builtin(self, numba.types.VarArg(numba.types.Any))(self.emit_call)

    def __call__(self, *args: Any) -> Any:
        raise TypeError(f"{self.name} can only be called from a kernel")

    def emit_call(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        raise NotImplementedError

    @functools.cached_property
    def uses(self) -> dict[str, Any]:
        scope = self.source.__globals__
        names = self.source.__code__.co_names  # of fields too, one of which may be the function's own
        return {name: scope[name] for name in names if scope.get(name, self) is not self}

    @functools.cached_property
    def interface(self) -> str:
        hints = [*self.hints.values(), get_type_hints(self.source, include_extras=True)["return"]]
        return _digest(self.name, *map(_describe_hint, hints))

    @functools.cached_property
    def digest(self) -> str:
        """Changes with anything that would change this function's machine code."""
        used = [f"{name}={_describe_value(value)}" for name, value in self.uses.items()]
        return _digest(_file_digest(self.source.__code__.co_filename), self.interface, *used)


class Inline(Function):
    @functools.cached_property
    def compiled(self) -> Any:
        options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
        return numba.njit(self.signature, **options)(self.source).overloads[self.signature.args]

    def emit_call(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([self.compiled.library])
        return context.call_internal(builder, self.compiled.fndesc, signature, args)


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    def ensure_cache_path(self) -> None:
        """Numba's own insists on writing, even to a cache that holds all that is needed."""
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)


class Kernel(Function):
    def __init__(self, source: Any) -> None:
        super().__init__(source)
        self.entry: Callable[..., Any] | None = None
        self.is_ready = False  # it is linked, and so is all that it reaches
        self._compiled: Any = None
        self._symbol = "mattock_" + _digest(self.name)
        self._address = ctypes.c_void_p()
        llvmlite.binding.add_symbol(self._symbol, ctypes.addressof(self._address))
        stored = map(ctype_of, self.hints.values())
        self._by_address = [
            (position, ctype)
            for position, ctype in enumerate(stored)
            if isinstance(ctype, type) and issubclass(ctype, (Struct, PoolStorage))
        ]

    def __call__(self, *args: Any) -> Any:
        if self.entry is None:
            from mattock.jit.compiler import prepare

            prepare(self, callable_now=True)
        assert self.entry is not None
        native = list(args)
        for position, ctype in self._by_address:
            if type(args[position]) is not ctype:
                raise TypeError(f"argument {position} of {self.name} must be a {ctype.__name__}")
            native[position] = ctypes.addressof(args[position])
        return self.entry(*native)

    def emit_call(self, context: Any, builder: Any, signature: Any, args: Any) -> Any:
        module, convention = builder.module, context.call_conv
        cell = module.globals.get(self._symbol) or ir.GlobalVariable(module, ADDRESS, self._symbol)
        function_type = convention.get_function_type(signature.return_type, signature.args)
        function = builder.bitcast(builder.load(cell), function_type.as_pointer())
        status, result = convention.call_function(
            builder, function, signature.return_type, signature.args, args
        )
        if BOUNDS_CHECK:  # the only source of exceptions
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
        return result

    @functools.cached_property
    def _folder(self) -> Path:
        # Numba's own cache notices neither a changed callee nor a changed option, so each gets a new folder.
        return cache_folder() / _toolchain_digest() / f"{self.source.__name__}-{self.digest}"

    @property
    def is_cached(self) -> bool:
        return self._folder.exists()

    def _through_numba(self, folder: Path) -> Any:
        config = numba.config
        previous = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), f"{__name__}.{_Locator.__name__}"
        try:
            dispatcher = numba.njit(self.signature, cache=True, nogil=True, **_OPTIONS)(self.source)
        finally:
            config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = previous
        return dispatcher.overloads[self.signature.args]

    def compile(self) -> None:
        """Compile this kernel alone into the cache, unless it is there."""
        if self.is_cached:
            return
        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(dir=self._folder.parent)
        except OSError as error:
            raise StateError(
                f"cannot store compiled code ({error}); set MATTOCK_CACHE_DIR to a writable folder"
            ) from None
        with scratch:
            folder = Path(scratch.name, "kernel")
            self._compiled = self._through_numba(folder)
            _, _, (machine_code, _) = self._compiled.library.serialize_using_object_code()
            folder.mkdir(exist_ok=True)
            (folder / "code.o").write_bytes(machine_code)
            (folder / "symbol").write_text(self._compiled.fndesc.llvm_func_name)
            with contextlib.suppress(OSError):  # another process was quicker
                folder.rename(self._folder)

    def link(self) -> None:
        """Allow calls from kernels. Loading the bare machine code is far quicker than asking Numba."""
        _linker().add_object_file(str(self._folder / "code.o"))
        self._address.value = _linker().get_function_address((self._folder / "symbol").read_text())
        if not self._address.value:
            raise StateError(f"the compiled code in {self._folder} is damaged; delete that folder")

    def enable(self) -> None:
        """Allow calls from Python. Every kernel that this one reaches must have been linked."""
        self._compiled = self._compiled or self._through_numba(self._folder)
        self.entry = self._compiled.entry_point


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use. Python (which gives up the GIL) and other kernels can call it."""
    return cast("Callable[P, R]", Kernel(function))


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` into each kernel that calls it. For small, hot helpers."""
    return cast("Callable[P, R]", Inline(function))


def cache_folder() -> Path:
    return Path(os.environ.get("MATTOCK_CACHE_DIR") or platformdirs.user_cache_dir("mattock"))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@functools.cache
def _toolchain_digest() -> str:
    here = Path(__file__).parent
    target = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
    sources = [_file_digest(str(path)) for path in sorted(here.glob("*.py"))]
    return _digest(str(here), sys.version, numba.__version__, repr(target), repr(_OPTIONS), *sources)


@functools.cache
def _linker() -> Any:
    machine = llvmlite.binding.Target.from_default_triple().create_target_machine(jit=True)
    return llvmlite.binding.create_mcjit_compiler(llvmlite.binding.parse_assembly(""), machine)


def _describe_hint(hint: Any) -> str:
    if get_origin(hint) is tuple:
        return repr([_describe_hint(part) for part in get_args(hint)])
    return repr(hint) if hint is type(None) or hasattr(hint, "numba_type") else describe(ctype_of(hint))


def _describe_value(value: Any) -> str:
    if isinstance(value, Function):
        return value.interface if isinstance(value, Kernel) else value.digest
    if isinstance(value, StructMeta):
        return describe(value)
    if isinstance(value, enum.EnumType):
        return repr(list(value.__members__.items()))
    return repr(value) if isinstance(value, int | float | tuple) else ""

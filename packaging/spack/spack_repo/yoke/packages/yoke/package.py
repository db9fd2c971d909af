"""Spack's recipe for yoke. It builds the git checkout in which it lies."""

from __future__ import annotations

from pathlib import Path

from spack.package import depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Yoke(CMakePackage):
    """Runs ordinary OpenMP C on every vector unit, GPU and MPI rank at once."""

    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("mpi", default=True, description="Share loops between MPI ranks")
    variant("cuda", default=False, description="Run loops on NVIDIA's GPUs")
    variant("opencl", default=False, description="Run loops on OpenCL devices")
    variant("server", default=False, when="+cuda", description="Build the GPU server")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("llvm@19 +clang", type="link")
    depends_on("jansson +shared")
    depends_on("xxhash")
    depends_on("hwloc@2")
    depends_on("expat")
    depends_on("mpi", when="+mpi", type=("build", "link", "run"))
    depends_on("cuda", when="+cuda")
    depends_on("opencl", when="+opencl")
    depends_on("cuda@13", when="+server")
    depends_on("openssl@3", when="+server")
    depends_on("libevent", when="+server")
    depends_on("libinih", when="+server")
    depends_on("uthash", when="+server")

    def cmake_args(self) -> list[str]:
        spec = self.spec
        arguments = [
            self.define("YOKE_TESTS", False),
            self.define("CLANG_INCLUDE", spec["llvm"].prefix.include),
            self.define("CLANG", spec["llvm"].prefix.lib.join("libclang.so")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_MPI", spec.satisfies("~mpi")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_OpenCL", spec.satisfies("~opencl")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_OpenSSL", not spec.satisfies("+server")),
            # An empty value keeps CMake from looking among the system's own.
            self.define("MPICH_LIBRARY", ""),
            self.define("CUDA_INCLUDE", spec["cuda"].prefix.include if "+cuda" in spec else ""),
        ]
        if spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_C_COMPILER", spec["mpi"].mpicc))
        return arguments

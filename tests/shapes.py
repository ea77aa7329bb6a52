"""Holds the arrays in signatures to their stated shapes while the tests run."""

import functools
import inspect

from jaxtyping import AbstractArray


def checked(function):
    signature = inspect.signature(function)

    def require(name, value, annotation):
        if isinstance(annotation, type) and issubclass(annotation, AbstractArray) and not isinstance(value, annotation):
            raise TypeError(f"{name} is {value.dtype} {value.shape}, and not {annotation.__name__}")

    @functools.wraps(function)
    def call(*arguments, **options):
        for name, value in signature.bind(*arguments, **options).arguments.items():
            require(name, value, signature.parameters[name].annotation)
        result = function(*arguments, **options)
        require("the result", result, signature.return_annotation)
        return result

    return call

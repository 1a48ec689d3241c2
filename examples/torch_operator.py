"""A Weft kernel as a PyTorch operator, under autograd, torch.compile and a CUDA graph."""

import importlib
from typing import Any

import weft

torch: Any = importlib.import_module("torch")

SOURCE = """
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform P { float beta; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] / (1 + exp(-beta * x[i]));
}"""
kernel = weft.Kernel(weft.Device("cuda"), source=SOURCE)


def forward(x: Any, beta: float) -> Any:
    y = x.new_empty(x.shape)
    kernel.threads(x.numel(), X=x.contiguous(), Y=y, beta=beta)
    return y


def save(ctx: Any, inputs: tuple[Any, float], output: Any) -> None:
    ctx.save_for_backward(inputs[0], output)
    ctx.beta = inputs[1]


def backward(ctx: Any, gradient: Any) -> tuple[Any, None]:
    x, y = ctx.saved_tensors
    return gradient * (ctx.beta * y + torch.sigmoid(ctx.beta * x) * (1 - ctx.beta * y)), None


swish = torch.library.custom_op(
    "example::swish", forward, mutates_args=(), schema="(Tensor x, float beta) -> Tensor"
)
swish.register_fake(lambda x, beta: x.new_empty(x.shape))
swish.register_autograd(backward, setup_context=save)


def main() -> None:
    x = torch.randn(1000, device="cuda", requires_grad=True)
    expected = x * torch.sigmoid(1.5 * x)
    (slope,) = torch.autograd.grad(expected.sum(), x)

    def check(name: str, y: Any) -> None:
        torch.testing.assert_close(y, expected)
        torch.testing.assert_close(torch.autograd.grad(y.sum(), x)[0], slope)
        print(f"{name}: values and gradients agree with PyTorch's")

    check("eager", swish(x, 1.5))

    graph, given = torch.cuda.CUDAGraph(), torch.zeros_like(x)
    with torch.cuda.graph(graph):
        y = swish(given, 1.5)
    given.copy_(x.detach())
    graph.replay()
    torch.testing.assert_close(y, expected)
    print("captured: values agree with PyTorch's")

    check("compiled", torch.compile(lambda x: swish(x, 1.5), fullgraph=True)(x))


if __name__ == "__main__":
    main()

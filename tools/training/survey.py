"""Trains the network of src/denoise/noise/noise_survey.c, whose steps these are too."""

import math
from collections import defaultdict
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, one_hot

from .chance import happens, one_of, rectangle
from .descent import Layer, descend

CLASS_SIZES = torch.tensor([1.0, 2, 2, 5, 5, 3, 7, 11, 13, 15])
CLASSES, BANDS, BINS = 10, 3, 8
POWERS = BANDS * CLASSES
FACTS, TRAITS, CHOICES, CONTEXT, POOLED, HIDDEN = 4, 24, 3, 16, 5, 24
MOVING = 7  # temporal planes after the first
MEASURED, SHAPE = 1 + POWERS + 2 * MOVING, POWERS + 1 + 2 * (MOVING + 1)
SOURCES = 3 * BANDS + 1
CLASS_FACTS = (CHOICES + 2) * BANDS + 2
POOL_RADII = 1, 2, 4, 10
LEAST_POWER, INPUT_SCALE, LEAST_TRUST, QUIET_MARGIN = 1e-4, 0.3, 0.05, 1.3
RHYTHM_FLOOR, UNEVENNESS_SCALE = 0.02, 2

# Errors count for little below this power, and this share of the usual one.
UNSEEN_POWER, FLOOR_SHARE = 0.03, 0.003
# What the error in proportion counts for, which keeps the faint parts of a spectrum in shape.
PROPORTION_WEIGHT = 0.3
WIENER_WEIGHT = 1.0
# A filter takes this share of the noise for picture, even where there is none.
MISTAKEN = 0.25
# Harm to video without noise is the worst, so that is drawn more often; and more again if it
# changes by this power, as in rain.
CLEAN_WEIGHT, RESTLESS_WEIGHT, RESTLESS_POWER = 1, 3, 12
TUBES_PER_STEP, RATE = 5000, 0.003


class Surveys(NamedTuple):
    """Of one size, as tools/train/survey.h describes them."""
    headers: Tensor
    measured: Tensor  # surveys x rows x columns x values
    truth: Tensor  # surveys x cells x what lessons() gives


def lessons(truth: Tensor) -> Tensor:
    """For each tube: its brightness, its last band, its noise, what is too little to count, and
    its picture."""
    brightness, powers, removable, errors = truth.split([1, POWERS, POWERS, POWERS], -1)
    usual = errors.mean(0)
    floor = (FLOOR_SHARE * usual.mean()).expand_as(errors)
    picture = (powers - 2 * removable + errors).relu()
    # Detail that a codec has taken is an error too, but only the error that the tube holds can be
    # removed. That product scatters more, and the more so with more picture.
    if removable[:, CLASSES:].sum() < 0.9 * errors[:, CLASSES:].sum():
        errors = removable
        floor = floor + 0.15 * (picture * usual / CLASS_SIZES.repeat(BANDS)).sqrt()
    return torch.cat([brightness, powers[:, -CLASSES:], errors, floor, picture], -1)


def read_surveys(data: bytearray) -> list[Surveys]:
    floats, at = torch.frombuffer(data, dtype=torch.float32), 0
    by_size = defaultdict(list)
    while at < len(floats):
        rows, columns = int(floats[at + 2]), int(floats[at + 3])
        sizes = [4, rows * columns * MEASURED, (rows - 1) * (columns - 1) * (1 + 3 * POWERS)]
        header, measured, truth = floats[at:at + sum(sizes)].split(sizes)
        by_size[rows, columns].append(
            (header, measured.view(rows, columns, -1), lessons(truth.view(-1, 1 + 3 * POWERS))))
        at += sum(sizes)
    return [Surveys(*map(torch.stack, zip(*group))) for group in by_size.values()]


def curve_at(curve: Tensor, brightness: Tensor) -> Tensor:
    position = (brightness * BINS / 256 - 0.5).clamp(0, BINS - 1)
    low = position.long().clamp(max=BINS - 2)
    return torch.lerp(curve.gather(1, low), curve.gather(1, low + 1), position - low)


def rhythms(planes: Tensor) -> Tensor:
    planes = planes.unflatten(-1, (2, MOVING))
    planes = planes + RHYTHM_FLOOR * planes.mean(-1, True) + LEAST_POWER
    shares = (planes / planes.mean(-1, True)).log()
    unevenness = UNEVENNESS_SCALE * (-shares.mean(-1, True)).relu().sqrt()
    return torch.cat([shares, unevenness], -1).flatten(-2)


def tallied(level: Tensor, notes: Tensor, trust: Tensor) -> Tensor:
    level = level[..., None]
    return trust[..., None] * torch.cat(
        [level, INPUT_SCALE * level * level, notes, torch.ones_like(level)], -1)


def means(tallies: Tensor) -> Tensor:
    trust = tallies[..., -1:] + LEAST_TRUST
    return torch.cat([tallies[..., :-1] / trust, INPUT_SCALE * trust.log()], -1)


def pool_matrix(size: int, radius: int) -> Tensor:
    offsets = torch.arange(size) - torch.arange(size - 1)[:, None]
    return ((offsets > -radius) & (offsets <= radius)).float()


class Found(NamedTuple):
    spectrum: Tensor
    curve: Tensor
    cells: Tensor
    frozen: Tensor


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tube = Layer(SHAPE + 1 + FACTS, 32)
        self.traits = Layer(32, TRAITS)
        self.choices = Layer(TRAITS, CHOICES)
        self.overview = Layer(
            CHOICES * (SHAPE + TRAITS) + 2 * POWERS + CLASSES + TRAITS + FACTS, 64)
        self.deeper = Layer(64, 64)
        self.advice = Layer(64, CLASSES * 24)
        self.kind = Layer(CLASS_FACTS, 24)
        self.kind_deeper = Layer(24, 32)
        self.spectrum = Layer(32, BANDS, 0.1)
        self.sources = Layer(32, BANDS * SOURCES)
        self.blend = Layer(64, POWERS)
        self.context = Layer(64, CONTEXT)
        self.frozen = Layer(64, 1)
        self.opinion = Layer(CONTEXT + TRAITS + BANDS, HIDDEN)
        self.opinion_out = Layer(HIDDEN, 4, 0.1)
        self.bin = Layer(CONTEXT + POOLED + 1, HIDDEN)
        self.bin_out = Layer(HIDDEN, 2, 0.1)
        self.cell = Layer(CONTEXT + len(POOL_RADII) * POOLED, HIDDEN)
        self.cell_out = Layer(HIDDEN, len(POOL_RADII) + 1, 0.1)
        with torch.no_grad():
            self.blend.rows[0] += CLASS_SIZES.log().repeat(BANDS)
            self.cell_out.rows[0, :-1] = -1
            self.sources.rows[0].view(BANDS, SOURCES)[:, :-1:BANDS] = -3

    @staticmethod
    def with_context(layer: Layer, context: Tensor, inputs: Tensor) -> Tensor:
        biases, of_context, own = layer.rows.split([1, CONTEXT, inputs.shape[-1]])
        return (inputs @ own + (context @ of_context + biases)[:, None]).relu()

    def forward(self, measured: Tensor, facts: Tensor) -> Found:
        count, rows, columns, _ = measured.shape
        measured = measured.reshape(count, rows * columns, -1)
        brightness, linear = measured[..., 0], measured[..., 1:1 + POWERS] + LEAST_POWER
        powers = linear.log()
        usable = (brightness >= 0).float()
        mean = powers[..., CLASSES:].mean(-1, keepdim=True)
        rhythm = rhythms(measured[..., 1 + POWERS:]) * (1 - facts[:, None, 1:].sum(-1, True))
        shapes = torch.cat([INPUT_SCALE * (powers - mean), INPUT_SCALE * mean, rhythm], -1)
        traits = self.traits(self.tube(torch.cat(
            [shapes, 1 - usable[..., None], facts[:, None].expand(-1, rows * columns, -1)],
            -1)).relu()).relu()
        weights = self.choices(traits).transpose(1, 2).softmax(-1)

        chosen = weights @ shapes
        least = -2 * (weights[:, 1:2] @ linear.rsqrt())[:, 0].log()
        least = INPUT_SCALE * least - chosen[:, 0, POWERS:POWERS + 1]
        apart = (shapes[..., :POWERS] - chosen[:, :1, :POWERS]) * (
            weights[:, 0, :, None] + 1e-12).sqrt()
        scatter = 3 * (apart.square().sum(1) + 1e-4).sqrt()
        together = 9 * (apart[..., :CLASSES] * apart[..., -CLASSES:]).sum(1) / (
            scatter[:, :CLASSES] * scatter[:, -CLASSES:])
        overview = torch.cat([chosen.flatten(1), least, scatter, together,
                              (weights @ traits).flatten(1), traits.mean(1), facts], -1)
        hidden = self.deeper(self.overview(overview).relu()).relu()

        def by_class(*parts: Tensor) -> Tensor:
            return torch.cat(parts, 1).view(count, -1, CLASSES).transpose(1, 2)

        seen = by_class(chosen[:, 0, :POWERS], least, chosen[:, 1:, :POWERS].flatten(1))
        own = seen[..., BANDS - 1:BANDS]
        known = torch.cat([3 * (seen - own), own, by_class(scatter, together)], -1)
        kinds = self.kind_deeper(
            (self.kind(known) + self.advice(hidden).view(count, CLASSES, -1)).relu()).relu()
        sources = torch.cat([seen[..., :3 * BANDS], own[:, -1:].expand(-1, CLASSES, 1)], -1)
        shares = self.sources(kinds).view(count, CLASSES, BANDS, SOURCES).softmax(-1) / INPUT_SCALE
        spectrum = self.spectrum(kinds) + (shares * sources[:, :, None]).sum(-1)
        spectrum = spectrum.transpose(1, 2).flatten(1)
        blend = self.blend(hidden).view(count, BANDS, CLASSES).softmax(-1).view(count, POWERS, 1)
        blend = blend * torch.eye(BANDS).repeat_interleave(CLASSES, 0)
        context = self.context(hidden)

        still, slow, fast = (powers @ blend - spectrum[:, None] @ blend).unbind(-1)
        usual = (weights[:, 0] * fast).sum(1, keepdim=True)
        leads = torch.stack([still - fast, slow - fast, fast - usual], -1)
        out = self.opinion_out(self.with_context(self.opinion, context,
                                                 torch.cat([traits, leads], -1)))
        levels, trust, notes = fast + out[..., 0], out[..., 1].sigmoid() + LEAST_POWER, out[..., 2:]
        level = (levels * trust).sum(1, keepdim=True) / trust.sum(1, keepdim=True)
        levels = levels - level

        members = one_hot((brightness.clamp(min=0) * BINS / 256).long(), BINS) * usable[..., None]
        bins = means(members.transpose(1, 2) @ tallied(levels, notes, trust))
        places = (torch.arange(BINS) / 4 - 1).expand(count, BINS)[..., None]
        out = self.bin_out(self.with_context(self.bin, context, torch.cat([bins, places], -1)))
        curve = out[..., 0].sigmoid() * bins[..., 0] + out[..., 1]
        levels = levels - usable * curve_at(curve, brightness)

        tallies = tallied(levels, notes, trust).transpose(1, 2).reshape(-1, rows, columns)
        sums = torch.stack([pool_matrix(rows, radius) @ (tallies @ pool_matrix(columns, radius).T)
                            for radius in POOL_RADII], -1)
        pools = means(sums.view(count, POOLED, -1, len(POOL_RADII)).permute(0, 2, 3, 1))
        out = self.cell_out(self.with_context(self.cell, context, pools.flatten(2)))
        cells = level + out[..., -1] + (out[..., :-1].sigmoid() * pools[..., 0]).sum(-1)
        return Found(spectrum, curve, cells, self.frozen(hidden).sigmoid())


def error_of(found: Found, truth: Tensor, lengths: Tensor, unseen: Tensor) -> Tensor:
    """Each of its terms is least where the variance that is found is the true one."""
    brightness, powers, noise, floor, picture = truth.split([1, CLASSES, *3 * [POWERS]], -1)
    brightness, floor = brightness[..., 0], floor + unseen
    levels = (found.cells + curve_at(found.curve, brightness)).clamp(-20, 20).exp()
    spectrum = found.spectrum.clamp(-20, 20).exp()

    # As own_inverse_level() in kernels/cpu/tubes/tube.c. The last band of a short tube is copied.
    half = (lengths / 2).floor()[:, None]
    last = torch.where(half > 0, spectrum[:, -CLASSES:], spectrum[:, :CLASSES])
    sizes = powers.sqrt() @ (CLASS_SIZES / 64 / last.sqrt())[..., None]
    share = (found.frozen + QUIET_MARGIN * sizes[..., 0] / levels.sqrt()).clamp(1 / 32, 1)

    planes = torch.cat([torch.ones_like(half), (half - 1).clamp(min=0), half], 1)
    counts = (planes[..., None] * CLASS_SIZES).flatten(1)[..., None]
    weights = counts.pow(0.4) / counts.pow(0.4).sum(1, keepdim=True)
    variances = (levels * share * share)[..., None] * spectrum[:, None]
    raised, noise_raised = variances + floor, noise + floor
    ratios, sigmas = noise_raised / raised, raised.sqrt()
    in_proportion = ((ratios + (raised / floor).log()) @ weights).mean()
    # This keeps its slope where the filter's loss has none, as when an inset is overlooked.
    in_steps = (2 * sigmas * (1 + ratios) @ weights).mean((1, 2)) / (
        ((noise_raised.relu().sqrt() + 0.3 * sigmas.detach()) @ weights).mean((1, 2))
        + (5 * unseen.flatten()).sqrt())
    wiener = wiener_loss(variances, noise, picture, counts / counts.sum(1, keepdim=True), unseen)
    return in_steps.mean() + WIENER_WEIGHT * wiener + PROPORTION_WEIGHT * in_proportion


def wiener_loss(variances: Tensor, noise: Tensor, picture: Tensor, weights: Tensor,
                unseen: Tensor) -> Tensor:
    """What a Wiener filter loses by these variances, against the error that is left anyway."""
    with torch.no_grad():
        usual = noise.mean(1, keepdim=True).relu()
        smooth = usual * (noise @ weights).relu() / (usual @ weights + 1e-9) + unseen
        # The picture is in a few of a class's coefficients, and most have far less than the mean.
        faint = picture * (0.005 * 500 ** torch.rand(picture.shape[1], 1)) + MISTAKEN * smooth
        powers = faint + smooth
        left = (smooth * faint / powers @ weights).mean((1, 2))
    # No more can be lost than there is, but the slope must not end there.
    felt = torch.minimum(variances, powers) + 0.5 * powers * (variances / powers).clamp(min=1).log()
    lost = (felt * (felt - 2 * noise) / powers @ weights).mean((1, 2))
    return (lost / (left + 2 * unseen.flatten())).mean()


def with_inset(surveys: Surveys, number: int, clean: Tensor) -> tuple[Tensor, Tensor]:
    """A rectangle of this survey's tubes among those of a clean one of the same kind."""
    measured, truth, headers = surveys.measured[number], surveys.truth[number], surveys.headers
    alike = (clean & (headers[:, 1] == headers[number, 1])
             & ((headers[:, 0] > 0) == (headers[number, 0] > 0))).nonzero()
    if not len(alike):
        return measured, truth
    other, inside = int(one_of(alike)), rectangle(*measured.shape[:2])
    corners = avg_pool2d(inside[None], 2, 1).view(-1, 1)
    return (torch.where(inside[..., None] > 0, measured, surveys.measured[other]),
            torch.where(torch.rand_like(corners) < corners, truth, surveys.truth[other]))


def batch_error(network: Network, surveys: Surveys, chosen: Tensor, clean: Tensor) -> Tensor:
    headers, measured, truth = (part[chosen] for part in surveys)
    unseen = torch.full((len(chosen), 1, 1), UNSEEN_POWER)
    for i, number in enumerate(chosen.tolist()):
        if happens(0.12):
            measured[i], truth[i] = with_inset(surveys, number, clean)
    # Contrast varies, and deep video can have noise that 8 bits cannot.
    gains = (0.5 * torch.randn_like(unseen)).exp()
    loud = truth[..., POWERS:POWERS + CLASSES].mean((1, 2)).view_as(unseen) > 8
    faint = (loud & (torch.rand_like(unseen) < 0.08)) * torch.rand_like(unseen)
    gains, unseen = gains * (-8 * faint).exp(), unseen * (-6 * faint).exp()
    measured[..., 1:] *= gains[..., None]
    truth[..., 1:] *= gains
    planes, lengths = headers[:, 0], headers[:, 1]
    facts = torch.stack([planes > 0, lengths == 1, lengths == 2, lengths == 4], -1).float()
    return error_of(network(measured, facts), truth, lengths, unseen)


def train(groups: list[Surveys], steps: int) -> Network:
    network, drawn = Network(), []
    for group in groups:
        clean = group.truth[..., POWERS:POWERS + CLASSES].abs().mean((1, 2)) < UNSEEN_POWER
        restless = group.truth[..., 1:1 + CLASSES].mean((1, 2)) > RESTLESS_POWER
        chances = 1 + clean * (CLEAN_WEIGHT + RESTLESS_WEIGHT * restless.float())
        drawn += [(group, clean, chances)] * math.ceil(len(group.headers) / 100)

    def find_slopes() -> float:
        surveys, clean, chances = one_of(drawn)
        count = TUBES_PER_STEP // surveys.measured[0, ..., 0].numel()
        chosen = torch.multinomial(chances, count, True)
        error = batch_error(network, surveys, chosen, clean)
        error.backward()
        return float(error.item())

    descend("survey", network, steps, RATE, find_slopes)
    return network

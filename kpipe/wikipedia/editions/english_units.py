"""The units of the English Wikipedia's template `convert`."""

from typing import NamedTuple

# By what they measure. Each row: codes, symbol, name, plural where adding "s" is wrong, size in the
# first unit of its kind, and the unit that it is converted to by default.
_TABLE = {
    "length": """m|m|metre||1|ft; km|km|kilometre||1e3|mi; cm|cm|centimetre||.01|in;
        mm|mm|millimetre||1e-3|in;
        um μm µm|μm|micrometre||1e-6|in; nm|nm|nanometre||1e-9|in; angstrom Å|Å|ångström||1e-10|in;
        mi smi|mi|mile||1609.344|km; nmi NM|nmi|nautical mile||1852|km; yd|yd|yard||.9144|m;
        ft|ft|foot|feet|.3048|m; in|in|inch|inches|.0254|mm; chain ch||chain||20.1168|m;
        furlong||furlong||201.168|m; fathom||fathom||1.8288|m; AU au|AU|astronomical unit||1.495978707e11|km;
        ly|ly|light-year||9.4607304725808e15|AU; pc|pc|parsec||3.0856775814671916e16|ly""",
    "area": """m2 sqm|m2|square metre||1|sqft; km2 sqkm|km2|square kilometre||1e6|sqmi;
        cm2|cm2|square centimetre||1e-4|sqin; mm2|mm2|square millimetre||1e-6|sqin;
        sqmi mi2|sq mi|square mile||2589988.110336|km2; sqft ft2|sq ft|square foot|square feet|.09290304|m2;
        sqin in2|sq in|square inch|square inches|6.4516e-4|cm2; sqyd yd2|sq yd|square yard||.83612736|m2;
        ha|ha|hectare||1e4|acre; acre||acre||4046.8564224|ha; dunam||dunam||1e3|km2""",
    "volume": """m3|m3|cubic metre||1|cuft; km3|km3|cubic kilometre||1e9|cumi;
        cc cm3|cc|cubic centimetre||1e-6|cuin; cuft ft3|cu ft|cubic foot|cubic feet|.028316846592|m3;
        cuin in3|cu in|cubic inch|cubic inches|1.6387064e-5|cm3; cuyd yd3|cu yd|cubic yard||.764554857984|m3;
        cumi|cu mi|cubic mile||4168181825.44|km3; L l|L|litre||1e-3|impgal; ml mL|ml|millilitre||1e-6|;
        ML Ml|ML|megalitre||1e3|; USgal usgal|US gal|US gallon||.003785411784|L;
        impgal|imp gal|imperial gallon||.00454609|L; oilbbl|bbl|barrel||.158987294928|m3;
        USbbl|US bbl|US barrel||.119240471196|L;
        acre.ft acre-ft acreft|acre⋅ft|acre-foot|acre-feet|1233.48|m3""",
    "mass": """kg|kg|kilogram||1|lb; g|g|gram||1e-3|oz; mg|mg|milligram||1e-6|gr; t MT|t|tonne||1e3|LT;
        lb lbs|lb|pound||.45359237|kg; oz|oz|ounce||.028349523125|g; ozt|ozt|troy ounce||.0311034768|g;
        st|st|stone|stone|6.35029318|lb; gr|gr|grain||6.479891e-5|g; carat||carat||2e-4|g;
        LT||long ton||1016.0469088|t; ST||short ton||907.18474|t""",
    "time": "s|s|second||1|; min|min|minute||60|; h|h|hour||3600|; d|d|day||86400|; a year|a|year||31557600|",
    "speed": """m/s|m/s|metre per second|metres per second|1|ft/s; kn|kn|knot||.514444444|km/h;
        km/h kph|km/h|kilometre per hour|kilometres per hour|.277777778|mph;
        mph|mph|mile per hour|miles per hour|.44704|km/h;
        ft/s|ft/s|foot per second|feet per second|.3048|m/s""",
    "acceleration": """m/s2|m/s2|metre per second squared|metres per second squared|1|;
        g0|g0|standard gravity|standard gravities|9.80665|m/s2""",
    "power": """W|W|watt||1|hp; kW|kW|kilowatt||1e3|hp; MW|MW|megawatt||1e6|hp; GW|GW|gigawatt||1e9|hp;
        hp|hp|horsepower|horsepower|745.69987|kW; PS|PS|metric horsepower|metric horsepower|735.49875|kW;
        shp|shp|shaft horsepower|shaft horsepower|745.69987|kW;
        ihp|ihp|indicated horsepower|indicated horsepower|745.69987|kW;
        bhp|bhp|brake horsepower|brake horsepower|745.69987|kW""",
    "energy": """J|J|joule||1|; kJ|kJ|kilojoule||1e3|; MJ|MJ|megajoule||1e6|kWh; GJ|GJ|gigajoule||1e9|kWh;
        kWh|kWh|kilowatt-hour||3.6e6|MJ; MWh|MWh|megawatt-hour||3.6e9|GJ; GWh|GWh|gigawatt-hour||3.6e12|;
        TWh|TWh|terawatt-hour||3.6e15|; kcal|kcal|kilocalorie||4184|kJ""",
    "torque": "Nm N.m|N⋅m|newton-metre||1|lbft; lbft lb.ft|lb⋅ft|pound-foot|pound-feet|1.3558179|Nm",
    "force": "N|N|newton||1|lbf; kN|kN|kilonewton||1e3|lbf; lbf|lbf|pound-force|pounds-force|4.4482216|N",
    "pressure": """Pa|Pa|pascal||1|psi; kPa|kPa|kilopascal||1e3|psi; hPa|hPa|hectopascal||100|psi;
        MPa|MPa|megapascal||1e6|psi; GPa|GPa|gigapascal||1e9|psi; bar|bar|bar||1e5|kPa;
        mbar mb|mbar|millibar||100|kPa; atm|atm|standard atmosphere||101325|kPa;
        inHg|inHg|inch of mercury|inches of mercury|3386.388|kPa;
        psi|psi|pound per square inch|pounds per square inch|6894.757|kPa""",
    "temperature": "K|K|||1|C; C °C|°C|||1|F; F °F|°F|||.555555555556|C",
    "warming": "C-change|°C|||1|F-change; F-change|°F|||.555555555556|C-change",
    "people": "PD||inhabitant||1|",
}
_ZEROS = {"°C": 273.15, "°F": 255.372222222}  # in kelvins
_MULTIPLES = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_LETTER_MULTIPLES = {"k": "e3", "M": "e6", "G": "e9", "T": "e12"}  # as in Moilbbl

TABLES = [_TABLE, _ZEROS, _MULTIPLES, _LETTER_MULTIPLES]  # for the cleaner's fingerprint


class Unit(NamedTuple):
    """A unit. An amount `x` of it is `x * size + zero` of the first unit of its `kind`."""

    kind: str
    symbol: str
    name: str
    plural: str
    size: float
    default_output: str = ""
    zero: float = 0.0
    multiple: str = ""  # a word such as "million" that follows the amount


def _read_table() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for kind, rows in _TABLE.items():
        for row in rows.split(";"):
            codes, symbol, name, plural, size, output = row.strip().split("|")
            plural = plural or (name and f"{name}s")
            zero = _ZEROS.get(symbol, 0.0) if kind == "temperature" else 0.0
            for code in filter(None, [*codes.split(), name, plural]):
                units[code] = Unit(kind, symbol, name, plural, float(size), output, zero)
    return units


_UNITS = _read_table()


def find_unit(code: str) -> Unit:
    """The unit with this code or name, a multiple such as `e6acre`, or a rate such as `m3/s` or `/km2`.

    Raises:
        KeyError: There is no such unit.
    """
    code = code.replace("²", "2").replace("³", "3").replace("meter", "metre").replace("liter", "litre")
    if code in _UNITS:
        return _UNITS[code]
    if "/" in code:
        return _rate(*code.rsplit("/", 1))
    code = _LETTER_MULTIPLES.get(code[:1], code[:1]) + code[1:]
    for power, word in _MULTIPLES.items():
        if code.startswith(power):
            unit = _UNITS[code.removeprefix(power)]
            return unit._replace(size=unit.size * float(f"1{power}"), multiple=word, default_output="")
    raise KeyError(code)


def _rate(above_code: str, below_code: str) -> Unit:
    above = find_unit(above_code) if above_code else Unit("count", "", "", "", 1.0)
    below = _UNITS[below_code]
    has_symbol = above.symbol or above.kind in ("count", "people")
    return above._replace(
        kind=f"{above.kind}/{below.kind}",
        symbol=f"{above.symbol}/{below.symbol or below.name}" if has_symbol else "",
        name=f"{above.name or above.symbol} per {below.name or below.symbol}".strip(),
        plural=f"{above.plural or above.symbol} per {below.name or below.symbol}".strip(),
        size=above.size / below.size,
        default_output="",
    )

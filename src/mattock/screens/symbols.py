"""The interface's colours and little drawings: slate, with fittings of brass."""

import numpy as np
from PIL import Image

INK = (16, 20, 30, 255)
SLATE = (43, 53, 72, 255)
DEEP_SLATE = (30, 37, 53, 255)
WELL = (92, 108, 131, 255)
WELL_SHADE = (74, 88, 111, 255)
BRASS = (226, 172, 78, 255)
DULL_BRASS = (146, 104, 52, 255)
CREAM = (255, 246, 222, 255)
MIST = (150, 166, 190, 255)
CLEAR = (0, 0, 0, 0)

_COLOURS = {
    ".": CLEAR,
    "k": INK,
    "w": CREAM,
    "y": BRASS,
    "Y": (255, 222, 132, 255),
    "d": DULL_BRASS,
    "r": (240, 84, 98, 255),
    "R": (255, 170, 168, 255),
    "m": (176, 44, 78, 255),
    "o": (255, 138, 52, 255),
    "s": (176, 196, 216, 255),
    "t": (116, 136, 164, 255),
    "b": (84, 190, 236, 255),
    "n": (44, 128, 196, 255),
    "f": (*INK[:3], 120),
}
_DRAWINGS = {
    # A ruby, a loaf, a shield and a breath, each one tenth of its gauge.
    "health": "......... ..kkkkk.. .kRwRrrk. kRRRrrrmk krrrrmmmk .krrrmmk. ..krrmk.. ...kmk... ....k....",
    "food": "......... ..kkkkk.. .kYYYYyk. kYdYdYdyk kydydydyk kyyyyyydk kdyyyyddk .kkkkkkk. .........",
    "armor": "kkkkkkkkk kwwsysstk kwssysttk kyyyyyydk ksssytttk .kssyttk. ..ksytk.. ...kyk... ....k....",
    "air": "......... ...kkk... ..kbbbk.. .kbwbbnk. .kbbbbnk. .kbbbnnk. ..knnnk.. ...kkk... .........",
    "crosshair": """
        ......f...... .....fwf..... .....fwf..... .....fwf..... ......f...... .fff.....fff. fwwwf.w.fwwwf
        .fff.....fff. ......f...... .....fwf..... .....fwf..... .....fwf..... ......f......
    """,
    "cursor": """
        kk.............. kwkk............ .kwwkk.......... .kwwwwkk........ ..kwwwwwkk......
        ..kwwwwwwwkk.... ...kwwwwwwwwk... ...kwwwwYYkk.... ....kwwYYkk..... ....kwwYkyyk....
        .....kwkkyyyk... .....kwk.kyydk.. ......k...kdddk. ...........kdddk ............kdk.
        .............k..
    """,
    "flame": """
        .......r...... ......rr...... .....ror...... .....roor..r.. ....rooor.rr.. ..r.rooorror..
        ..rrooYoooor.. .rrooYYooooor. .roooYYYoYoor. .rooYYwYYYoor. .rooYwwwYYoor. ..roYwwwwYor..
        ...roYwwYor... .....oYYo.....
    """,
    "arrow": """
        ..y......y......y..... ..yy.....yy.....yy.... ..yyy....yyy....yyy... ...yyy....yyy....yyy..
        ....yyy....yyy....yyy. .....YYY....YYY....YYY ....yyy....yyy....yyy. ...yyy....yyy....yyy..
        ..yyy....yyy....yyy... ..yy.....yy.....yy.... ..y......y......y.....
    """,
}


def symbol(name: str) -> Image.Image:
    return Image.fromarray(
        np.array([[_COLOURS[cell] for cell in row] for row in _DRAWINGS[name].split()], np.uint8)
    )


def silhouette(picture: Image.Image, colour: tuple[int, int, int, int]) -> Image.Image:
    shape = Image.new("RGBA", picture.size)
    shape.paste(colour, mask=picture.getchannel("A"))
    return shape

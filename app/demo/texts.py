"""The demo's posts, readers and borderline comments. All of it is model-written."""

POSTS = (
    "Sharpening a chisel by hand",
    "A weekend of walking on the coast path",
    "Why our sourdough kept failing",
    "Backing up a home server",
    "What a year of solar panels cost us",
    "Repairing a bicycle's hub gears",
)
NAMES = tuple(
    f"{first} {initial}."
    for first in ("Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ines", "Jonas", "Keiko", "Luis")
    for initial in "BKMRT"
)
CAMPAIGN = "I had the same trouble last spring until a neighbour showed me this guide, it is all at fixitnotes.example"
# The post, the author's name and site, and the text.
DOUBTFUL = (
    (
        4,
        "Hana R.",
        "",
        "Our installer offered a loan at low interest, but the cash price was the better deal. Call around.",
    ),
    (
        0,
        "Toolshed Direct",
        "https://toolshed.example/chisels",
        "Good guide. We stock these stones, with free delivery.",
    ),
    (
        2,
        "Marta",
        "https://marta-bakes.example/starter",
        "Great post, thanks for sharing! I wrote up my own method too.",
    ),
    (
        3,
        "Emil K.",
        "",
        'I use <a href="https://backup-tool.example/buy">this service</a>, it is cheap and there is a free trial.',
    ),
    (1, "coastal stays", "", "Lovely photos. If anyone needs a room on the route, message me for the best rates."),
    (5, "Jonas T.", "", "Selling my old hub if anyone wants it for parts, contact me by email for a price."),
    (4, "Priya", "", "You can earn money by selling the surplus back. We get paid every month, ask me how."),
    (2, "Dalia M.", "", "Check out my channel, I made a video of this exact recipe!"),
    (
        3,
        "Victor",
        "https://hosting.example/plans",
        "Very informative article. Reliable hosting matters for any business.",
    ),
    (0, "Goran B.", "", "Amazing work, keep it up. Is there a newsletter that I can subscribe to?"),
    (1, "Lena", "https://lena-walks.example/blog/coast", "Nice article, I will bookmark it and visit again."),
    (5, "Sam", "", "The exploded diagram is free to download here: https://hub-manuals.example/3-speed.pdf"),
    (4, "GreenQuote", "", "Homeowners can compare offers in two minutes and save hundreds a year."),
    (2, "Keiko B.", "", "Sehr guter Beitrag! Das passende Mehl gibt es günstig bei mehl-laden.example"),
    (3, "Oli", "", "Lost a wallet file this way once. A recovery expert got most of my data back."),
    (0, "Ruth", "https://ruth.example", "Wonderful website, I learned a lot from your content."),
)

"""Prose written for these tests, a paragraph a line."""

ESSAY = """\
The ferry had not crossed for nine days, and the island was running out of flour. Each morning the harbour master walked to the end of the pier, looked at the water, and wrote a single word in his book. Nobody was allowed to read it, although several children claimed that they had.
On the tenth day the wind dropped. The baker, who had been making bread from oats and potatoes, was the first to notice; she left her ovens and ran down the hill without a coat. "Is it coming?" she asked. The harbour master didn't answer, because he was counting the waves.
It arrived at 4:15 in the afternoon, carrying 30 sacks of flour, two schoolteachers and a second-hand piano (which no one had ordered). The piano stood on the quay until spring. Visitors still ask why the island's only café is named after it, and they are given a different explanation every year."""

FRENCH = """\
Le bateau ne traverse plus depuis neuf jours, et le village attend la farine. Chaque matin, le gardien du port marche sur la digue, regarde la mer et note un mot dans son carnet. Personne ne peut lire le carnet, mais les enfants du village disent que le mot est toujours le même.
Le dixième jour, le vent tombe. La boulangère quitte son four et descend vers le port sans son manteau. Elle demande au gardien si le bateau arrive, mais le gardien compte les vagues et ne répond pas. Les enfants regardent la mer avec lui.
Le bateau arrive dans la soirée avec la farine, deux voyageurs et un piano que personne ne réclame. Le piano reste sur le port pendant des mois. Les voyageurs demandent encore pourquoi le café du village porte son nom, et la boulangère donne chaque matin une autre réponse."""

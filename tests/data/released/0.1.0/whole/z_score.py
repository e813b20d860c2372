from mlexam.authoring import Given, Num, Number, Nums, Template, mean, sqrt

class Sample(Given):
    values: Nums
    x: Num

family = Template("z-score", "Standard score", Sample, r"""
    A feature takes the training values << listed(values) >>.
    Standardise the new value $x = << x >>$. The variance divides by $n$.""")

@family.draw
def draw(rng, size: int = 5):
    return Sample(values=rng.sample(range(1, 20), size), x=rng.integer(1, 30))

@family.part("The mean", Number(), formula=r"\mu", work=r"\frac{<< terms('@', values) >>}{<< len(values) >>}")
def mu(values):
    return mean(values)

@family.part("The standard deviation", Number(low=0), formula=r"\sigma",
             work=r"\sqrt{\frac{<< terms('(@ - @)^2', values, mu) >>}{<< len(values) >>}}")
def sigma(values, mu):
    return sqrt(mean((value - mu) ** 2 for value in values))

@family.part("The standard score", Number(), formula="z", work=r"\frac{<< x >> - << mu >>}{<< sigma >>}")
def z(x, mu, sigma):
    return (x - mu) / sigma

@z.mistake("dividing by the variance")
def by_variance(x, mu, sigma):
    return (x - mu) / sigma**2

@family.fair("the mean is a whole number, well away from x")
def pleasant(x, mu):
    return mu.is_integer and abs(x - mu) >= 2

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.arguments.fields import ModelName
from app.costs import prices
from app.costs.schemas import ChangedPrice, Prices, Rates

router = api_router(OwnerRoute, "prices")


@router.get("/prices")
def list_prices(runtime: CurrentRuntime) -> Prices:
    return runtime.read(prices.list_prices)


@router.put("/prices/{model:path}")
def set_price(runtime: CurrentRuntime, owner: CurrentOwner, model: ModelName, rates: Rates) -> ChangedPrice:
    """Also prices the runs that have no cost, and those of this month whose cost was worked out."""
    return runtime.write(prices.set_price, owner, model, rates)


@router.delete("/prices/{model:path}")
def remove_price(runtime: CurrentRuntime, owner: CurrentOwner, model: ModelName) -> ChangedPrice:
    """The runs of this month that were priced by it have an unknown cost again."""
    return runtime.write(prices.remove_price, owner, model)

<ok/>

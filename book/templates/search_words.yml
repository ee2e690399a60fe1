# A page that matches the pattern on the left is also found by each word on the right.
# Python and JavaScript both read the patterns, in any letter case.
'°F\b': fahrenheit degf
'°C\b': celsius centigrade degc
'R²': r2 rsquared determination
'\bMAE\b': accuracy
'\bxlsx?\b|spreadsheet': excel spreadsheet workbook xls xlsx
'precipitation': rain rainfall
'dew point': dewpoint
'\bfrost|--below': frost freeze freezing
'--above': heatwave heat hot
'\bMLP\b|\bLSTM\b': neural deep
'random forest': randomforest
'neighbour': neighbor neighbors nearby
'colour': color
'standardis': standardize standardized normalize normalization scaling
'artefact': artifact
'\bmasked\b': missing outlier outliers qc
'\bbreaks?\b': homogeneity inhomogeneity changepoint homogenization
'\bleakage\b': leak leaky cheating
'look-ahead': lookahead
'cross-validat': crossvalidation cv
'\bTuned\b|\btuning\b': hyperparameter hyperparameters gridsearch
'scikit-learn': sklearn
'\bconformal\b': uncertainty
'\btrend\b': warming
'pip install': installation setup
'\bworkshop\b': classroom course lesson teacher teaching students
'\bexercises?\b': homework quiz
'\bghcn\b': noaa ncei
'open-meteo': openmeteo era5
'\bguidance\b': nwp mos postprocessing
'\bcron\b': schedule automate
